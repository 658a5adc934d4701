#include "core/lang/dotenv.h"

struct reader {
	struct esc_str rest;
	struct esc_place place; /* its line is kept up to date */
	struct esc_diagnostics *diagnostics;
	struct esc_buf value;
	bool may_expand; /* another reader would take part of the value for a variable */
};

static bool accept(struct reader *reader, const char *token) {
	bool found = esc_str_starts(reader->rest, token);
	if (found)
		reader->rest = esc_str_from(reader->rest, strlen(token));
	return found;
}

static bool at_line_end(const struct reader *reader) {
	return !reader->rest.len || esc_is_one_of(reader->rest.ptr[0], "\r\n");
}

static bool accept_line_break(struct reader *reader) {
	bool found = accept(reader, "\r\n") || accept(reader, "\n") || accept(reader, "\r");
	reader->place.begin.line += found;
	return found;
}

static char take(struct reader *reader) {
	char c = reader->rest.ptr[0];
	reader->rest = esc_str_from(reader->rest, 1);
	return c;
}

static bool skip_blanks(struct reader *reader) {
	size_t before = reader->rest.len;
	while (accept(reader, " ") || accept(reader, "\t") || accept(reader, ESC_NO_BREAK_SPACE))
		;
	return reader->rest.len < before;
}

/* False if anything but blanks and a comment is left on the line. */
static bool finish_line(struct reader *reader) {
	skip_blanks(reader);
	if (accept(reader, "#"))
		while (!at_line_end(reader))
			take(reader);
	return at_line_end(reader);
}

/* False at the end of the text. Files that were joined have marks in the middle. */
static bool find_assignment(struct reader *reader) {
	do
		accept(reader, ESC_BYTE_ORDER_MARK);
	while (finish_line(reader) && accept_line_break(reader));
	return reader->rest.len;
}

static struct esc_str take_name(struct reader *reader) {
	struct esc_str name = { reader->rest.ptr, 0 };
	for (; reader->rest.len &&
	       (esc_is_alnum(reader->rest.ptr[0]) || esc_is_one_of(reader->rest.ptr[0], "_.-"));
	     name.len++)
		take(reader);
	skip_blanks(reader);
	return name;
}

/* Reads up to and past the `=`. */
static bool read_name(struct reader *reader, struct esc_str *ret) {
	*ret = take_name(reader);
	if (esc_str_is(*ret, "export") && !esc_str_starts(reader->rest, "="))
		*ret = take_name(reader);
	return ret->len && accept(reader, "=");
}

static void take_character(struct reader *reader, bool expands) {
	reader->may_expand |= expands && esc_str_starts(reader->rest, "${");
	esc_buf_putc(&reader->value, take(reader));
}

static void read_bare(struct reader *reader) {
	while (!at_line_end(reader)) {
		struct reader ahead = *reader;
		if (skip_blanks(&ahead) && finish_line(&ahead))
			return;
		do
			take_character(reader, true);
		while (reader->rest.len > ahead.rest.len);
	}
}

/* Any other backslash stands for itself. */
static bool accept_escape(struct reader *reader, char quote) {
	static const struct {
		const char *spelling;
		char quote, meaning;
	} escapes[] = {
		{ "\\n", '"', '\n' }, { "\\r", '"', '\r' },    { "\\t", '"', '\t' },
		{ "\\\"", '"', '"' }, { "\\\\", '"', '\\' },   { "\\$", '"', '$' },
		{ "\\`", '"', '`' },  { "'\\''", '\'', '\'' }, { "'\"'\"'", '\'', '\'' },
	};
	for (size_t i = 0; i < ESC_COUNT(escapes); i++) {
		if (escapes[i].quote == quote && accept(reader, escapes[i].spelling)) {
			esc_buf_putc(&reader->value, escapes[i].meaning);
			return true;
		}
	}
	return false;
}

static bool read_quoted(struct reader *reader, char quote) {
	while (reader->rest.len) {
		if (accept_line_break(reader))
			esc_buf_putc(&reader->value, '\n');
		else if (accept_escape(reader, quote))
			continue;
		else if (accept(reader, (char[]){ quote, '\0' }))
			return true;
		else
			take_character(reader, quote == '"');
	}
	return false;
}

/* Returns NULL, or what is wrong. */
static const char *read_value(struct reader *reader) {
	esc_buf_clear(&reader->value);
	reader->may_expand = false;
	if (skip_blanks(reader) && finish_line(reader))
		return NULL;
	if (esc_str_starts(reader->rest, "\u201c") || esc_str_starts(reader->rest, "\u2018"))
		return "the value starts with a curly quote; put it in straight quotes";
	if (at_line_end(reader) || !esc_is_one_of(reader->rest.ptr[0], "\"'`"))
		read_bare(reader);
	else if (!read_quoted(reader, take(reader)))
		return "the quote that starts this value is never closed";
	return finish_line(reader) ? NULL
				   : "there is text after this value's closing quote; look for a "
				     "quote that is missing or not escaped";
}

bool esc_dotenv_recognize(struct esc_str text) {
	struct reader reader = { text };
	struct esc_str name;
	return find_assignment(&reader) && read_name(&reader, &name);
}

const struct esc_node *esc_dotenv_read(const struct esc_text *source,
				       struct esc_diagnostics *diagnostics) {
	struct esc_arena *arena = diagnostics->arena;
	struct reader reader = { source->text, esc_text_start(source), diagnostics };
	struct esc_collector variables = { arena, { ESC_OBJECT } };
	while (find_assignment(&reader) && !arena->exhausted) {
		struct esc_place place = reader.place;
		place.begin.byte = (uint32_t)(source->text.len - reader.rest.len);
		place.end = place.begin;
		struct esc_str name;
		const char *problem =
			read_name(&reader, &name)
				? read_value(&reader)
				: "expected NAME=VALUE; a value of several lines needs quotes";
		if (problem) {
			esc_error(diagnostics, &place, "invalid .env: %s", problem);
			break;
		}
		if (reader.may_expand)
			esc_warn(diagnostics, &place, "${...} is kept as text, and not expanded");
		esc_collect(&variables, esc_node_scalar(arena, ESC_STRING, name),
			    &(struct esc_node){ ESC_STRING, .place = place,
						.text = esc_buf_keep(&reader.value, arena) });
	}
	esc_buf_done(&reader.value);
	return esc_collected(&variables);
}
