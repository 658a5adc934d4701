#include "core/base/utf8.h"
#include "core/lang/value/escape.h"
#include "core/lang/value/json.h"

static bool is_plain_ascii(unsigned char c) {
	return c >= ' ' && c < 0x80 && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
}

static void write_escape(struct esc_buf *buf, uint32_t code) {
	char escape[sizeof("\\u0000")] = { '\\', esc_escape_letter(code, ESC_JSON_ESCAPES) };
	if (!escape[1]) {
		escape[1] = 'u';
		esc_hex((unsigned char[]){ code >> 8, code & 0xff }, 2, &escape[2]);
	}
	esc_buf_puts(buf, escape);
}

void esc_json_write_string(struct esc_buf *buf, struct esc_str bytes) {
	size_t at = 0, written = 0;
	while (at < bytes.len && is_plain_ascii((unsigned char)bytes.ptr[at]))
		at++;
	char *room = at && at == bytes.len ? esc_buf_extend(buf, bytes.len + 2) : NULL;
	if (room) { /* the usual case, in one write */
		room[0] = room[bytes.len + 1] = '"';
		memcpy(room + 1, bytes.ptr, bytes.len);
		return;
	}

	esc_buf_putc(buf, '"');
	while (at < bytes.len) {
		if (is_plain_ascii((unsigned char)bytes.ptr[at])) {
			at++;
			continue;
		}
		struct esc_rune rune = esc_utf8_next(esc_str_from(bytes, at));
		if (rune.len == 1 || rune.code == 0x2028 || rune.code == 0x2029) {
			esc_buf_add(buf, esc_str_slice(bytes, written, at));
			write_escape(buf, rune.code);
			written = at + rune.len;
		}
		at += rune.len;
	}
	esc_buf_add(buf, esc_str_from(bytes, written));
	esc_buf_putc(buf, '"');
}

static void start_line(struct esc_buf *buf, unsigned indent, size_t level) {
	char *line = indent ? esc_buf_extend(buf, 1 + indent * level) : NULL;
	if (line) {
		line[0] = '\n';
		memset(line + 1, ' ', indent * level);
	}
}

static void write_value(struct esc_buf *buf, const struct esc_value *value, unsigned indent,
			size_t level) {
	if (!esc_value_is_container(value)) {
		if (value->kind == ESC_STRING)
			esc_json_write_string(buf, value->text);
		else if (value->kind == ESC_UNKNOWN)
			esc_json_write_string(buf, ESC_STR(ESC_UNKNOWN_TEXT));
		else
			esc_buf_add(buf, value->kind == ESC_NULL ? ESC_STR("null") : value->text);
		return;
	}
	bool object = value->kind == ESC_OBJECT;
	esc_buf_putc(buf, object ? '{' : '[');
	for (size_t i = 0; i < value->count && !buf->failed; i++) {
		if (i)
			esc_buf_putc(buf, ',');
		start_line(buf, indent, level + 1);
		if (object) {
			esc_json_write_string(buf, value->members[i].key);
			esc_buf_add(buf, indent ? ESC_STR(": ") : ESC_STR(":"));
		}
		write_value(buf, esc_value_child(value, i), indent, level + 1);
	}
	if (value->count)
		start_line(buf, indent, level);
	esc_buf_putc(buf, object ? '}' : ']');
}

void esc_json_write(struct esc_buf *buf, const struct esc_value *value, unsigned indent) {
	write_value(buf, value, indent, 0);
}
