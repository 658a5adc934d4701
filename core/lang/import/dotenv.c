/* Reads a .env file. */
#include "core/lang/import/readers.h"

/* The state of the value that is being read. */
struct value {
	struct esc_buf text;
	size_t *dollars; /* the offsets of each `$` that other readers may expand */
	size_t dollar_count;
	unsigned escapes;        /* a bit for each row of `escapes` that was used */
	bool has_lone_backslash; /* in double quotes, one that stands for itself */
	bool may_be_cut;         /* by what was taken for a comment */
};

struct reader {
	struct esc_str rest;
	struct esc_place place; /* its line is kept up to date */
	struct esc_diagnostics *diagnostics;
	struct value *value;
};

enum quoting {
	DOUBLE,
	SINGLE,         /* as a shell reads it */
	SINGLE_ESCAPED, /* as python-dotenv writes it */
	BACKQUOTE,
};

static const char *const quotes[] = { "\"", "'", "'", "`" };

/* Any other backslash stands for itself. */
static const struct {
	const char *spelling;
	enum quoting quoting;
	char meaning;
	const char *name; /* of a meaning that a Windows path gets by accident */
} escapes[] = {
	{ "\\\\", DOUBLE, '\\', "one backslash" },
	{ "\\n", DOUBLE, '\n', "a newline" },
	{ "\\r", DOUBLE, '\r', "a carriage return" },
	{ "\\t", DOUBLE, '\t', "a tab" },
	{ "\\\"", DOUBLE, '"' },
	{ "\\$", DOUBLE, '$' },
	{ "\\`", DOUBLE, '`' },
	{ "'\\''", SINGLE, '\'' },
	{ "'\"'\"'", SINGLE, '\'' },
	{ "\\'", SINGLE_ESCAPED, '\'' },
	{ "\\\\", SINGLE_ESCAPED, '\\' },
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

/* Skips to the next assignment. False at the end. Concatenated files have byte order marks
 * inside. */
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

/* Reads up to the separator. */
static struct esc_str read_name(struct reader *reader) {
	struct esc_str name = take_name(reader);
	if (esc_str_is(name, "export") && reader->rest.len &&
	    !esc_is_one_of(reader->rest.ptr[0], "=:"))
		name = take_name(reader);
	return name;
}

/* Node's, Ruby's and Compose's readers take `NAME: VALUE` too. The value in hand is still that of
 * the line before. Returns NULL, or what is wrong. */
static const char *read_separator(struct reader *reader, struct esc_str name) {
	struct esc_str before = esc_buf_str(&reader->value->text);
	if (name.len && accept(reader, "="))
		return NULL;
	if (!name.len ||
	    (esc_str_starts(before, "-----BEGIN ") && !esc_str_has(before, "-----END ")))
		return "expected NAME=VALUE; a value of several lines needs quotes";
	if (finish_line(&(struct reader){ .rest = reader->rest }))
		return "expected NAME=VALUE, but this line has no = and no value; write NAME= for "
		       "an empty value, or remove the line";
	if (!accept(reader, ":"))
		return "expected NAME=VALUE; a name has only letters, digits and _.-, and a value "
		       "of several lines needs quotes";
	if (finish_line(&(struct reader){ .rest = reader->rest }))
		return "expected NAME=VALUE, but this line ends with a colon; for YAML, add "
		       "--format yaml";
	return skip_blanks(&(struct reader){ .rest = reader->rest })
		       ? NULL
		       : "expected NAME=VALUE, but the name is followed by a colon; write = for it";
}

static void take_character(struct reader *reader, bool expands) {
	struct value *value = reader->value;
	if (expands && esc_str_starts(reader->rest, "$"))
		ESC_APPEND(reader->diagnostics->arena, value->dollars, value->dollar_count,
			   value->text.len);
	esc_buf_putc(&value->text, take(reader));
}

static bool has_open_bracket_or_quote(struct esc_str text) {
	long depth = 0;
	bool is_quoted = false;
	for (size_t i = 0; i < text.len; i++) {
		is_quoted ^= text.ptr[i] == '"';
		depth += esc_is_one_of(text.ptr[i], "{[(") - esc_is_one_of(text.ptr[i], "}])");
	}
	return is_quoted || depth > 0;
}

static void read_bare(struct reader *reader) {
	struct value *value = reader->value;
	while (!at_line_end(reader)) {
		struct reader ahead = *reader;
		bool has_blanks = skip_blanks(&ahead), is_comment = esc_str_starts(ahead.rest, "#");
		if (has_blanks && finish_line(&ahead)) {
			value->may_be_cut = is_comment &&
					    (esc_comment_may_be_text(reader->rest) ||
					     has_open_bracket_or_quote(esc_buf_str(&value->text)));
			return;
		}
		do
			take_character(reader, true);
		while (reader->rest.len > ahead.rest.len);
	}
}

static bool accept_escape(struct reader *reader, enum quoting quoting) {
	for (size_t i = 0; i < ESC_COUNT(escapes); i++) {
		if (escapes[i].quoting == quoting && accept(reader, escapes[i].spelling)) {
			esc_buf_putc(&reader->value->text, escapes[i].meaning);
			reader->value->escapes |= 1U << i;
			return true;
		}
	}
	reader->value->has_lone_backslash |= esc_str_starts(reader->rest, "\\");
	return false;
}

/* Reads from the opening quote to the end of the line. Returns NULL, or what is wrong. */
static const char *read_quoted(struct reader *reader, enum quoting quoting) {
	take(reader);
	while (reader->rest.len) {
		if (accept_line_break(reader))
			esc_buf_putc(&reader->value->text, '\n');
		else if (accept_escape(reader, quoting))
			continue;
		else if (accept(reader, quotes[quoting]))
			return finish_line(reader)
				       ? NULL
				       : "there is text after this value's closing quote; look for "
					 "a quote that is missing or not escaped";
		else
			take_character(reader, quoting == DOUBLE || quoting == BACKQUOTE);
	}
	return "the quote that starts this value is never closed";
}

static void start_value(struct value *value) {
	esc_buf_clear(&value->text);
	*value = (struct value){ .text = value->text };
}

/* Tries the shell's rules first, so that 'C:\tools\' keeps its last backslash. */
static const char *read_single_quoted(struct reader *reader) {
	struct reader again = *reader;
	struct value *value = reader->value;
	const char *problem = read_quoted(reader, SINGLE);
	if (!problem) {
		struct esc_str text = esc_buf_str(&value->text);
		/* As in 'a\' #b', which the other reading takes whole. */
		value->may_be_cut = text.len && text.ptr[text.len - 1] == '\\' &&
				    reader->rest.ptr[-1] == '\'' && reader->rest.ptr[-2] != '\\';
		return NULL;
	}
	start_value(value);
	*reader = again;
	return read_quoted(reader, SINGLE_ESCAPED) ? problem : NULL;
}

/* Returns NULL, or what is wrong. */
static const char *read_value(struct reader *reader) {
	struct esc_str start = reader->rest;
	start_value(reader->value);
	if (skip_blanks(reader) && finish_line(reader)) {
		reader->value->may_be_cut = esc_comment_may_be_text(start);
		return NULL;
	}
	if (esc_str_starts(reader->rest, "\u201c") || esc_str_starts(reader->rest, "\u2018"))
		return "the value starts with a curly quote; put it in straight quotes";
	if (esc_str_starts(reader->rest, quotes[SINGLE]))
		return read_single_quoted(reader);
	if (esc_str_starts(reader->rest, quotes[DOUBLE]))
		return read_quoted(reader, DOUBLE);
	if (esc_str_starts(reader->rest, quotes[BACKQUOTE]))
		return read_quoted(reader, BACKQUOTE);
	read_bare(reader);
	finish_line(reader);
	return NULL;
}

/* Warns of escapes that may be accidents, as in a Windows path. They are taken as meant in PEM and
 * JSON, and when all backslashes are doubled. */
static void warn_of_escapes(const struct reader *reader, const struct esc_place *place,
			    struct esc_str name) {
	const struct value *value = reader->value;
	struct esc_str text = esc_buf_str(&value->text);
	if (esc_str_starts(text, "-----BEGIN ") || esc_str_starts(text, "{"))
		return;
	ESC_BUF(changes);
	for (size_t i = 0; i < ESC_COUNT(escapes); i++)
		if (value->escapes & 1U << i && escapes[i].name &&
		    (escapes[i].meaning != '\\' || value->has_lone_backslash))
			esc_buf_printf(&changes, "%s%s became %s", changes.len ? ", " : "",
				       escapes[i].spelling, escapes[i].name);
	if (changes.len)
		esc_warn(reader->diagnostics, place,
			 "in the value of %s, %.*s; single quotes keep backslashes",
			 ESC_QUOTE(name), (int)changes.len, changes.data);
}

bool esc_dotenv_recognize(struct esc_str text) {
	struct reader reader = { .rest = text };
	return find_assignment(&reader) && read_name(&reader).len && accept(&reader, "=");
}

const struct esc_node *esc_dotenv_read(const struct esc_text *source, bool expands,
				       struct esc_diagnostics *diagnostics) {
	struct esc_arena *arena = diagnostics->arena;
	struct value value = { 0 };
	struct reader reader = { .rest = source->text,
				 .place = esc_text_start(source),
				 .diagnostics = diagnostics,
				 .value = &value };
	struct esc_dotenv_entry *entries = NULL;
	size_t count = 0;
	while (find_assignment(&reader) && !arena->exhausted) {
		struct esc_place place = reader.place;
		place.begin.byte = (uint32_t)(source->text.len - reader.rest.len);
		place.end = place.begin;
		struct esc_str name = read_name(&reader);
		const char *problem = read_separator(&reader, name);
		if (!problem)
			problem = read_value(&reader);
		if (problem) {
			esc_error(diagnostics, &place, "invalid .env: %s", problem);
			break;
		}
		warn_of_escapes(&reader, &place, name);
		if (value.may_be_cut)
			esc_warn(diagnostics, &place,
				 "the value of %s was cut at a #, which starts a comment; quotes "
				 "around all of it keep the rest",
				 ESC_QUOTE(name));
		const struct esc_node node = { .kind = ESC_STRING,
					       .place = place,
					       .text = esc_buf_to_arena(&value.text, arena) };
		ESC_APPEND(arena, entries, count,
			   (struct esc_dotenv_entry){ .name = name,
						      .value = node,
						      .dollars = value.dollars,
						      .dollar_count = value.dollar_count });
	}
	esc_buf_done(&value.text);
	if (expands && !diagnostics->errors)
		esc_dotenv_expand(entries, count, diagnostics);
	struct esc_node_builder variables = { .arena = arena, .node = { .kind = ESC_OBJECT } };
	for (size_t i = 0; i < count; i++)
		esc_node_builder_add(&variables,
				     esc_node_scalar(arena, ESC_STRING, entries[i].name),
				     &entries[i].value);
	return esc_node_builder_finish(&variables);
}
