/* Writes the string form of values. */
#include "core/lang/value/value.h"

#include "core/base/utf8.h"
#include "core/lang/value/escape.h"

/* Each level of nesting quotes the one inside it again, which only doubles the backslashes. The
 * text is therefore written once, at its `level`, and never quoted a second time. */

enum {
	LEVEL_MAX = 30 /* so many backslashes are more than any buffer takes */
};

static size_t backslashes(unsigned level) {
	return (size_t)1 << ESC_MIN(level, LEVEL_MAX);
}

static void write_quote(struct esc_buf *buf, unsigned level) {
	esc_buf_repeat(buf, '\\', backslashes(level) - 1);
	esc_buf_putc(buf, '"');
}

static void write_escape(struct esc_buf *buf, struct esc_rune rune, char byte, unsigned level) {
	if (rune.code == '"') {
		write_quote(buf, level);
		return;
	}
	esc_buf_repeat(buf, '\\', backslashes(level - 1));
	char letter = esc_escape_letter(rune.code, ESC_C_ESCAPES);
	if (letter)
		esc_buf_repeat(buf, letter, letter == '\\' ? backslashes(level - 1) : 1);
	else if (rune.len == 1)
		esc_buf_printf(buf, "x%02x", (unsigned char)byte);
	else
		esc_buf_printf(buf, rune.code <= 0xffff ? "u%04x" : "U%08x", rune.code);
}

static void write_text(struct esc_buf *buf, struct esc_str text, unsigned level) {
	size_t written = 0;
	for (size_t at = 0; level && at < text.len && !buf->failed;) {
		struct esc_rune rune = esc_utf8_next(esc_str_from(text, at));
		if (!rune.valid || rune.code == '"' || rune.code == '\\' ||
		    !esc_is_printable(rune.code)) {
			esc_buf_add(buf, esc_str_slice(text, written, at));
			write_escape(buf, rune, text.ptr[at], level);
			written = at + rune.len;
		}
		at += rune.len;
	}
	esc_buf_add(buf, esc_str_from(text, written));
}

static void write_quoted(struct esc_buf *buf, const struct esc_value *value, unsigned level);

static void write_bare(struct esc_buf *buf, const struct esc_value *value, unsigned level) {
	if (!esc_value_is_container(value)) {
		bool unknown = value->kind == ESC_UNKNOWN;
		write_text(buf, unknown ? ESC_STR(ESC_UNKNOWN_TEXT) : value->text, level);
		return;
	}
	for (size_t i = 0; i < value->count && !buf->failed; i++) {
		if (i)
			esc_buf_putc(buf, ',');
		if (value->kind == ESC_OBJECT) {
			const struct esc_value key = { .kind = ESC_STRING,
						       .text = value->members[i].key };
			write_quoted(buf, &key, level);
			esc_buf_putc(buf, '=');
		}
		write_quoted(buf, esc_value_child(value, i), level);
	}
}

static void write_quoted(struct esc_buf *buf, const struct esc_value *value, unsigned level) {
	write_quote(buf, level);
	write_bare(buf, value, level + 1);
	write_quote(buf, level);
}

void esc_stringify(struct esc_buf *buf, const struct esc_value *value) {
	/* At this depth the innermost quotes alone would not fit, so fail before filling the
	 * buffer. */
	if (value->depth > LEVEL_MAX + 1)
		buf->failed = true;
	write_bare(buf, value, 0);
}
