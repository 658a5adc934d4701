#include "client/providers/aws/xml.h"

#include "core/base/buf.h"
#include "core/base/utf8.h"

/* Moves past the next tag that opens with `start` and the name, and gives what came before. */
static bool skip_past_tag(struct esc_str *xml, const char *start, const char *name,
			  struct esc_str *ret_before) {
	for (size_t at = 0; at < xml->len; at++) {
		struct esc_str rest = esc_str_from(*xml, at), attributes;
		if (!esc_str_starts(rest, start))
			continue;
		rest = esc_str_from(rest, strlen(start));
		if (!esc_str_starts(rest, name))
			continue;
		rest = esc_str_from(rest, strlen(name));
		if (!rest.len || !esc_is_one_of(rest.ptr[0], "> \t\r\n"))
			continue;
		*ret_before = esc_str_slice(*xml, 0, at);
		return esc_str_cut(rest, '>', &attributes, xml);
	}
	return false;
}

bool esc_xml_next(struct esc_str *xml, const char *name, struct esc_str *ret) {
	struct esc_str rest = *xml, skipped;
	if (!skip_past_tag(&rest, "<", name, &skipped) || !skip_past_tag(&rest, "</", name, ret))
		return false;
	*xml = rest;
	return true;
}

/* The character that an entity's name stands for, or 0. */
static uint32_t character_of(struct esc_str name) {
	static const char *const names[] = { "amp", "lt", "gt", "quot", "apos" };
	for (size_t i = 0; i < ESC_COUNT(names); i++)
		if (esc_str_is(name, names[i]))
			return (uint32_t) "&<>\"'"[i];
	if (!esc_str_starts(name, "#"))
		return 0;
	uint32_t base = esc_str_starts(name, "#x") ? 16 : 10, code = 0;
	for (size_t i = base == 16 ? 2 : 1; i < name.len; i++) {
		uint32_t digit = (uint32_t)esc_hex_value(name.ptr[i]);
		code = code * base + digit;
		if (digit >= base || code > 0x10ffff)
			return 0;
	}
	return esc_is_surrogate(code) ? 0 : code;
}

struct esc_str esc_xml_text(struct esc_arena *arena, struct esc_str xml, const char *name) {
	struct esc_str rest, plain, entity, after;
	if (!esc_xml_next(&xml, name, &rest))
		return (struct esc_str){ 0 };
	ESC_BUF(text);
	while (esc_str_cut(rest, '&', &plain, &rest)) {
		esc_buf_add(&text, plain);
		struct esc_str near =
			esc_str_slice(rest, 0, ESC_MIN(rest.len, sizeof("#x0010ffff;")));
		uint32_t code = esc_str_cut(near, ';', &entity, &after) ? character_of(entity) : 0;
		char bytes[ESC_UTF8_BYTES_MAX];
		esc_buf_add(&text,
			    (struct esc_str){ bytes, esc_utf8_encode(code ? code : '&', bytes) });
		rest = esc_str_from(rest, code ? entity.len + 1 : 0);
	}
	esc_buf_add(&text, plain);
	return esc_buf_to_arena(&text, arena);
}
