#include "core/lang/yaml/yaml_write.h"

#include <stdlib.h>

#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/value/escape.h"
#include "core/lang/yaml/scalar.h"

enum {
	SIMPLE_KEY_BYTES_MAX = 128, /* escaped, it is still within YAML's 1024 characters */
	DASH_WIDTH = sizeof("- ") - 1,
};

struct writer {
	struct esc_buf *buf;
	size_t indent;
	bool natural_order;
};

static bool needs_escape(struct esc_rune rune) {
	return !esc_rune_is_displayable(rune) || rune.code == 0xfeff || rune.code == 0xfffe ||
	       rune.code == 0xffff;
}

void esc_yaml_write_quoted(struct esc_buf *buf, struct esc_str text) {
	esc_buf_putc(buf, '"');
	while (text.len) {
		struct esc_rune rune = esc_utf8_next(text);
		char letter = esc_escape_letter(rune.code, ESC_C_ESCAPES);
		if (letter)
			esc_buf_add(buf, (struct esc_str){ (char[]){ '\\', letter }, 2 });
		else if (needs_escape(rune))
			esc_buf_printf(buf, rune.code <= 0xff ? "\\x%02X" : "\\u%04X", rune.code);
		else
			esc_buf_add(buf, esc_str_slice(text, 0, rune.len));
		text = esc_str_from(text, rune.len);
	}
	esc_buf_putc(buf, '"');
}

static bool has_escapes(struct esc_str text, const char *except) {
	while (text.len) {
		struct esc_rune rune = esc_utf8_next(text);
		if (needs_escape(rune) && !esc_is_one_of(text.ptr[0], except))
			return true;
		text = esc_str_from(text, rune.len);
	}
	return false;
}

bool esc_yaml_suits_block(struct esc_str text) {
	if (!esc_str_has(text, "\n") || esc_is_space(text.ptr[0]) || has_escapes(text, "\n\t"))
		return false;
	size_t last = text.len - 1 - (text.ptr[text.len - 1] == '\n');
	return !esc_is_space(text.ptr[last]) && !esc_str_has(text, " \n");
}

static bool has_indicators(struct esc_str text) {
	char first = text.ptr[0], last = text.ptr[text.len - 1];
	bool first_stands_alone = text.len == 1 || text.ptr[1] == ' ';
	return esc_is_one_of(first, " #,[]{}&*!|>'\"%@`") || esc_is_one_of(last, " :") ||
	       (esc_is_one_of(first, "-?:") && first_stands_alone) || esc_str_has(text, ": ") ||
	       esc_str_has(text, " #") || esc_str_starts(text, "---") ||
	       esc_str_starts(text, "...");
}

static void write_single_quoted(struct esc_buf *buf, struct esc_str text) {
	esc_buf_putc(buf, '\'');
	for (size_t i = 0; i < text.len; i++)
		esc_buf_repeat(buf, text.ptr[i], text.ptr[i] == '\'' ? 2 : 1);
	esc_buf_putc(buf, '\'');
}

static void write_binary(struct esc_buf *buf, struct esc_str bytes) {
	ESC_ARENA(arena);
	esc_buf_puts(buf, "!!binary ");
	esc_buf_add(buf, esc_base64_encode(&arena, bytes));
	buf->failed |= arena.exhausted;
}

void esc_yaml_write_inline(struct esc_buf *buf, struct esc_str text) {
	if (!esc_utf8_is_valid(text))
		write_binary(buf, text);
	else if (esc_scalar_looks_typed(text) || has_escapes(text, ""))
		esc_yaml_write_quoted(buf, text);
	else if (has_indicators(text))
		write_single_quoted(buf, text);
	else
		esc_buf_add(buf, text);
}

static void write_block(struct esc_buf *buf, struct esc_str text, size_t column) {
	esc_buf_puts(buf, text.ptr[text.len - 1] == '\n' ? "|" : "|-");
	for (struct esc_str line; text.len;) {
		esc_str_cut(text, '\n', &line, &text);
		esc_buf_putc(buf, '\n');
		esc_buf_repeat(buf, ' ', line.len ? column : 0);
		esc_buf_add(buf, line);
	}
}

/* Takes the next run of digits, without its leading zeros, or else the next byte. */
static struct esc_str take_token(struct esc_str *text) {
	size_t begin = 0, end = 1;
	while (esc_is_digit(text->ptr[0]) && end < text->len && esc_is_digit(text->ptr[end]))
		end++;
	while (begin + 1 < end && text->ptr[begin] == '0')
		begin++;
	struct esc_str token = esc_str_slice(*text, begin, end);
	*text = esc_str_from(*text, end);
	return token;
}

/* Punctuation, then numbers from the shortest, then letters. */
static size_t token_rank(struct esc_str token) {
	if (esc_is_digit(token.ptr[0]))
		return token.len;
	return esc_is_alpha(token.ptr[0]) || token.ptr[0] & 0x80 ? SIZE_MAX : 0;
}

static int compare_naturally(const void *left, const void *right) {
	const struct esc_member *first = left, *second = right;
	struct esc_str a = first->key, b = second->key;
	while (a.len && b.len) {
		struct esc_str x = take_token(&a), y = take_token(&b);
		if (token_rank(x) != token_rank(y))
			return token_rank(x) < token_rank(y) ? -1 : 1;
		if (!esc_str_eq(x, y))
			return esc_str_cmp(x, y);
	}
	return a.len || b.len ? esc_str_cmp(a, b) : esc_str_cmp(first->key, second->key);
}

static void start_line(struct esc_buf *buf, size_t column) {
	esc_buf_putc(buf, '\n');
	esc_buf_repeat(buf, ' ', column);
}

static void write_value(const struct writer *writer, const struct esc_value *value, size_t column);

static void write_member(const struct writer *writer, const struct esc_member *member,
			 size_t column) {
	struct esc_buf *buf = writer->buf;
	bool explicit_key = member->key.len > SIMPLE_KEY_BYTES_MAX;
	if (explicit_key)
		esc_buf_puts(buf, "? ");
	esc_yaml_write_inline(buf, member->key);
	if (explicit_key)
		start_line(buf, column);
	esc_buf_putc(buf, ':');

	size_t inner = (column / writer->indent + 1) * writer->indent;
	if (esc_value_is_container(member->value) && member->value->count)
		start_line(buf, inner);
	else
		esc_buf_putc(buf, ' ');
	write_value(writer, member->value, inner);
}

static void write_members(const struct writer *writer, const struct esc_value *object,
			  size_t column) {
	const struct esc_member *members = object->members;
	struct esc_member *sorted = NULL;
	if (writer->natural_order) {
		members = sorted = calloc(object->count, sizeof(*sorted));
		if (!sorted) {
			writer->buf->failed = true;
			return;
		}
		memcpy(sorted, object->members, object->count * sizeof(*sorted));
		qsort(sorted, object->count, sizeof(*sorted), compare_naturally);
	}
	for (size_t i = 0; i < object->count && !writer->buf->failed; i++) {
		if (i)
			start_line(writer->buf, column);
		write_member(writer, &members[i], column);
	}
	free(sorted);
}

static void write_items(const struct writer *writer, const struct esc_value *array, size_t column) {
	for (size_t i = 0; i < array->count && !writer->buf->failed; i++) {
		if (i)
			start_line(writer->buf, column);
		esc_buf_puts(writer->buf, "- ");
		write_value(writer, array->items[i], column + DASH_WIDTH);
	}
}

/* Writes at the end of the buffer. Further lines start at `column`. */
static void write_value(const struct writer *writer, const struct esc_value *value, size_t column) {
	struct esc_buf *buf = writer->buf;
	if (esc_value_is_container(value) && !value->count)
		esc_buf_puts(buf, value->kind == ESC_ARRAY ? "[]" : "{}");
	else if (value->kind == ESC_ARRAY)
		write_items(writer, value, column);
	else if (value->kind == ESC_OBJECT)
		write_members(writer, value, column);
	else if (value->kind == ESC_UNKNOWN)
		esc_yaml_write_inline(buf, ESC_STR(ESC_UNKNOWN_TEXT));
	else if (value->kind != ESC_STRING)
		esc_buf_add(buf, value->kind == ESC_NULL ? ESC_STR("null") : value->text);
	else if (esc_yaml_suits_block(value->text))
		write_block(buf, value->text, column ? column : writer->indent);
	else
		esc_yaml_write_inline(buf, value->text);
}

void esc_yaml_write(struct esc_buf *buf, const struct esc_value *value, enum esc_yaml_style style) {
	bool command = style == ESC_YAML_COMMAND;
	write_value(
		&(struct writer){ .buf = buf, .indent = command ? 3 : 2, .natural_order = command },
		value, 0);
	esc_buf_putc(buf, '\n');
}
