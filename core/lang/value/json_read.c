#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/lang/value/diag.h"
#include "core/lang/value/escape.h"
#include "core/lang/value/json.h"

struct reader {
	const struct esc_value_builder *builder;
	struct esc_str text;
	size_t at;
	const char *problem; /* set when a function gives false or NULL, unless memory ran out */
	bool too_deep, is_file;
};

static int peek(const struct reader *reader) {
	return reader->at < reader->text.len ? (unsigned char)reader->text.ptr[reader->at] : 0;
}

static bool accept(struct reader *reader, const char *token) {
	bool found = esc_str_starts(esc_str_from(reader->text, reader->at), token);
	if (found)
		reader->at += strlen(token);
	return found;
}

static void skip_space(struct reader *reader) {
	while (esc_is_one_of(peek(reader), " \t\r\n"))
		reader->at++;
}

static bool accept_after_space(struct reader *reader, const char *token) {
	skip_space(reader);
	return accept(reader, token);
}

static bool require(struct reader *reader, bool holds, const char *problem) {
	if (!holds)
		reader->problem = problem;
	return holds;
}

static bool skip_digits(struct reader *reader) {
	size_t begin = reader->at;
	while (esc_is_digit(peek(reader)))
		reader->at++;
	return reader->at > begin;
}

static bool skip_number(struct reader *reader) {
	accept(reader, "-");
	if (!accept(reader, "0") && !skip_digits(reader))
		return false;
	if (accept(reader, ".") && !skip_digits(reader))
		return false;
	if (!accept(reader, "e") && !accept(reader, "E"))
		return true;
	reader->at += esc_is_one_of(peek(reader), "+-");
	return skip_digits(reader);
}

static bool read_unit(struct reader *reader, uint32_t *ret) {
	if (!accept(reader, "\\u"))
		return false;
	*ret = 0;
	for (int i = 0; i < 4; i++, reader->at++) {
		int digit = esc_hex_value(peek(reader));
		if (digit < 0)
			return false;
		*ret = *ret << 4 | (uint32_t)digit;
	}
	return true;
}

static bool read_escape(struct reader *reader, uint32_t *ret) {
	static const char letters[] = ESC_JSON_ESCAPES;
	for (size_t i = 0; letters[i]; i++) {
		*ret = (unsigned char)ESC_ESCAPED[i];
		if (accept(reader, (char[]){ '\\', letters[i], '\0' }))
			return true;
	}
	*ret = '/';
	if (accept(reader, "\\/"))
		return true;
	if (!read_unit(reader, ret))
		return false;
	if (esc_is_surrogate(*ret)) {
		struct reader ahead = *reader;
		uint32_t low, pair = read_unit(&ahead, &low) ? esc_surrogate_pair(*ret, low) : 0;
		*ret = pair ? pair : ESC_REPLACEMENT_CHARACTER;
		if (pair)
			*reader = ahead;
	}
	return true;
}

/* Reads up to and past the closing quote. With no `out`, only measures. */
static bool decode_string(struct reader *reader, char *out, size_t *ret_len) {
	size_t len = 0;
	for (int c; (c = peek(reader)) != '"';) {
		uint32_t code;
		if (!require(reader, c >= ' ',
			     "a string is not closed, or holds a control character"))
			return false;
		if (c != '\\') {
			struct esc_rune rune =
				esc_utf8_next(esc_str_from(reader->text, reader->at));
			reader->at += rune.len;
			code = rune.code;
		} else if (!require(reader, read_escape(reader, &code), "an escape is not valid")) {
			return false;
		}
		char unused[ESC_UTF8_BYTES_MAX];
		len += esc_utf8_encode(code, out ? out + len : unused);
	}
	reader->at++;
	*ret_len = len;
	return true;
}

static bool read_string(struct reader *reader, struct esc_str *ret) {
	size_t begin = reader->at, len;
	if (!decode_string(reader, NULL, &len))
		return false;
	/* The spare bytes let the encoder take the last character for one of any length. */
	char *text = esc_arena_chars(reader->builder->arena, len + ESC_UTF8_BYTES_MAX);
	reader->at = begin;
	if (!text || !decode_string(reader, text, &len))
		return false;
	*ret = (struct esc_str){ text, len };
	return true;
}

static const struct esc_value *read_value(struct reader *reader, unsigned depth);

static const struct esc_value *read_array(struct reader *reader, unsigned depth) {
	const struct esc_value **items = NULL;
	size_t count = 0;
	while (!accept_after_space(reader, "]")) {
		if (count && !require(reader, accept(reader, ","), "expected , or ]"))
			return NULL;
		const struct esc_value *item = read_value(reader, depth);
		if (!item)
			return NULL;
		ESC_APPEND(reader->builder->arena, items, count, item);
	}
	return esc_make_array(reader->builder, items, count);
}

static bool read_member(struct reader *reader, unsigned depth, struct esc_member *member) {
	if (!require(reader, accept_after_space(reader, "\""), "expected a key in double quotes") ||
	    !read_string(reader, &member->key) ||
	    !require(reader, accept_after_space(reader, ":"), "expected :"))
		return false;
	member->value = read_value(reader, depth);
	return member->value;
}

static const struct esc_value *read_object(struct reader *reader, unsigned depth) {
	struct esc_member *members = NULL;
	size_t count = 0;
	while (!accept_after_space(reader, "}")) {
		if (count && !require(reader, accept(reader, ","), "expected , or }"))
			return NULL;
		struct esc_member member;
		if (!read_member(reader, depth, &member))
			return NULL;
		ESC_APPEND(reader->builder->arena, members, count, member);
	}
	return esc_make_object(reader->builder, members, count);
}

static const struct esc_value *read_value(struct reader *reader, unsigned depth) {
	const struct esc_value_builder *builder = reader->builder;
	skip_space(reader);
	reader->too_deep = depth == ESC_NESTING_MAX && esc_is_one_of(peek(reader), "[{");
	if (reader->too_deep || builder->arena->exhausted)
		return NULL;
	if (accept(reader, "["))
		return read_array(reader, depth + 1);
	if (accept(reader, "{"))
		return read_object(reader, depth + 1);
	if (accept(reader, "null"))
		return esc_make_alias(builder, &esc_null);

	struct esc_str text;
	if (accept(reader, "\""))
		return read_string(reader, &text) ? esc_make_string(builder, text) : NULL;
	size_t begin = reader->at;
	enum esc_kind kind =
		accept(reader, "true") || accept(reader, "false") ? ESC_BOOL : ESC_NUMBER;
	if (kind == ESC_NUMBER && !require(reader, skip_number(reader), "expected a value"))
		return NULL;
	return esc_make_scalar(builder, kind, esc_str_slice(reader->text, begin, reader->at));
}

static int read_whole(struct reader *reader, const struct esc_value **ret, struct esc_err *err) {
	const struct esc_value *value = read_value(reader, 0);
	if (reader->builder->arena->exhausted)
		return esc_fail_memory(err);
	if (reader->too_deep)
		return esc_fail(err, -EINVAL, "nesting is deeper than the limit of %d levels",
				ESC_NESTING_MAX);
	if (value) {
		skip_space(reader);
		if (require(reader, reader->at == reader->text.len,
			    "there is text after the value")) {
			*ret = value;
			return 0;
		}
	}
	/* Even an offset tells something of a secret. */
	if (reader->builder->flags & ESC_SECRET || reader->is_file)
		return esc_fail(err, -EINVAL, "%s", reader->problem);
	return esc_fail(err, -EINVAL, "%s at byte %zu", reader->problem, reader->at + 1);
}

int esc_json_read(const struct esc_value_builder *builder, struct esc_str text,
		  const struct esc_value **ret, struct esc_err *err) {
	return read_whole(&(struct reader){ .builder = builder, .text = text }, ret, err);
}

const struct esc_value *esc_json_or_null(struct esc_arena *arena, struct esc_str text) {
	const struct esc_value *value;
	return esc_json_read(ESC_BUILDER(arena), text, &value, &(struct esc_err){ 0 }) == 0 ? value
											    : NULL;
}

/* What people put in files that are nearly JSON. */
static const char *file_hint(struct esc_str text, size_t at) {
	struct esc_str rest = esc_str_from(text, at);
	struct esc_str before = esc_str_trim(esc_str_slice(text, 0, at));
	if (!esc_str_trim(text).len)
		return "; the file is empty";
	if (esc_str_starts(rest, "//") || esc_str_starts(rest, "/*") || esc_str_starts(rest, "#"))
		return "; JSON has no comments";
	if (esc_str_starts(rest, "NaN") || esc_str_starts(rest, "Infinity"))
		return "; JSON has no infinity or NaN, so quote it";
	if (esc_str_starts(rest, "```"))
		return "; remove the Markdown fence";
	if (rest.len && esc_is_one_of(rest.ptr[0], "]}") && before.len &&
	    before.ptr[before.len - 1] == ',')
		return "; remove the comma before it";
	return "";
}

int esc_json_read_file(const struct esc_value_builder *builder, const struct esc_text *source,
		       const struct esc_value **ret, struct esc_err *err) {
	struct reader reader = { .builder = builder, .text = source->text, .is_file = true };
	int rc = read_whole(&reader, ret, err);
	if (rc != -EINVAL)
		return rc;
	struct esc_position at = esc_text_position(source, reader.at);
	struct esc_diagnostics diagnostics = { .arena = builder->arena };
	esc_error(&diagnostics, (&(struct esc_place){ .source = source, .begin = at, .end = at }),
		  "invalid JSON: %s%s", err->msg, file_hint(source->text, reader.at));
	esc_err_clear(err);
	return esc_negative(esc_diagnostics_fail(&diagnostics, err));
}
