/* Writes JSON, escaping strings as Go does. */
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

static void start_line(const struct esc_json_writer *out) {
	size_t width = (size_t)out->depth * (out->indent ? out->indent : 2);
	char *line = out->is_compact ? NULL : esc_buf_extend(out->buf, 1 + width);
	if (line) {
		line[0] = '\n';
		memset(line + 1, ' ', width);
	}
}

static void start_item(struct esc_json_writer *out) {
	if (out->depth && out->has_items)
		esc_buf_putc(out->buf, ',');
	if (out->depth)
		start_line(out);
	out->has_items = true;
}

void esc_out_key(struct esc_json_writer *out, struct esc_str key) {
	start_item(out);
	esc_json_write_string(out->buf, key);
	esc_buf_add(out->buf, out->is_compact ? ESC_STR(":") : ESC_STR(": "));
	out->has_key = true;
}

struct esc_buf *esc_out_raw(struct esc_json_writer *out, const char *key) {
	if (key)
		esc_out_key(out, esc_str_of(key));
	else if (!out->has_key)
		start_item(out);
	out->has_key = false;
	return out->buf;
}

void esc_out_open(struct esc_json_writer *out, const char *key, char bracket) {
	esc_buf_putc(esc_out_raw(out, key), bracket);
	out->depth++;
	out->has_items = false;
}

static void end_container(struct esc_json_writer *out, char bracket) {
	out->depth--;
	if (out->has_items)
		start_line(out);
	out->has_items = true;
	esc_buf_putc(out->buf, bracket);
}

void esc_out_close(struct esc_json_writer *out, char bracket) {
	end_container(out, bracket);
	if (!out->depth)
		start_line(out);
}

void esc_out_open_list(struct esc_json_writer *out, const char *key) {
	esc_out_open(out, NULL, '{');
	esc_out_open(out, key, '[');
}

void esc_out_close_list(struct esc_json_writer *out) {
	esc_out_close(out, ']');
	esc_out_close(out, '}');
}

void esc_out_str(struct esc_json_writer *out, const char *key, struct esc_str text) {
	esc_json_write_string(esc_out_raw(out, key), text);
}

void esc_out_text(struct esc_json_writer *out, const char *key, const char *text) {
	esc_out_str(out, key, esc_str_of(text));
}

/* The API gives each value six numbers, for which printf would be most of the cost of a read. */
void esc_out_number(struct esc_json_writer *out, const char *key, uint64_t number) {
	char digits[sizeof("18446744073709551615")];
	size_t at = sizeof(digits);
	do
		digits[--at] = (char)('0' + number % 10);
	while (number /= 10);
	esc_buf_add(esc_out_raw(out, key), (struct esc_str){ digits + at, sizeof(digits) - at });
}

void esc_out_bool(struct esc_json_writer *out, const char *key, bool truth) {
	esc_buf_puts(esc_out_raw(out, key), truth ? "true" : "false");
}

void esc_out_null(struct esc_json_writer *out, const char *key) {
	esc_buf_puts(esc_out_raw(out, key), "null");
}

void esc_out_time(struct esc_json_writer *out, const char *key, int64_t time) {
	esc_buf_putc(esc_out_raw(out, key), '"');
	esc_buf_time(out->buf, time);
	esc_buf_putc(out->buf, '"');
}

void esc_out_value(struct esc_json_writer *out, const char *key, const struct esc_value *value) {
	if (value->kind == ESC_STRING) {
		esc_out_str(out, key, value->text);
	} else if (value->kind == ESC_UNKNOWN) {
		esc_out_text(out, key, ESC_UNKNOWN_TEXT);
	} else if (value->kind == ESC_NULL) {
		esc_out_null(out, key);
	} else if (!esc_value_is_container(value)) {
		esc_buf_add(esc_out_raw(out, key), value->text);
	} else {
		bool is_object = value->kind == ESC_OBJECT;
		esc_out_open(out, key, is_object ? '{' : '[');
		for (size_t i = 0; i < value->count && !out->buf->failed; i++) {
			if (is_object)
				esc_out_key(out, value->members[i].key);
			esc_out_value(out, NULL, esc_value_child(value, i));
		}
		end_container(out, is_object ? '}' : ']');
	}
}

void esc_json_write(struct esc_buf *buf, const struct esc_value *value, unsigned indent) {
	esc_out_value(
		&(struct esc_json_writer){ .buf = buf, .is_compact = !indent, .indent = indent },
		NULL, value);
}

static void write_position(struct esc_json_writer *out, const char *key,
			   struct esc_position position) {
	esc_out_open(out, key, '{');
	esc_out_number(out, "line", position.line);
	esc_out_number(out, "column", position.column);
	esc_out_number(out, "byte", position.byte);
	esc_out_close(out, '}');
}

void esc_out_span(struct esc_json_writer *out, const struct esc_place *place) {
	write_position(out, "begin", place->begin);
	write_position(out, "end", place->end);
}
