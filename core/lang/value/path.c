#include "core/lang/value/path.h"

/* Reads property paths and references, which differ only in what ends a name and in a few cases
 * that one of them tolerates. */
struct reader {
	struct esc_arena *arena;
	struct esc_str text;
	size_t at;
	bool is_reference;
};

static int peek(const struct reader *reader, size_t ahead) {
	size_t at = reader->at + ahead;
	return at < reader->text.len ? (unsigned char)reader->text.ptr[at] : -1;
}

static bool accept(struct reader *reader, char c) {
	bool found = peek(reader, 0) == c;
	reader->at += found;
	return found;
}

static bool ends_name(const struct reader *reader, int c) {
	return c < 0 || c == '.' || c == '[' ||
	       (reader->is_reference && (c == '}' || esc_is_space(c)));
}

static const char *read_name(struct reader *reader, struct esc_step *step) {
	size_t begin = reader->at;
	while (!ends_name(reader, peek(reader, 0)))
		reader->at++;
	step->key = esc_str_slice(reader->text, begin, reader->at);
	if (esc_is_space(peek(reader, 0)))
		return "white space is allowed only inside [\"...\"]";
	return step->key.len ? NULL : "a name is missing";
}

static bool at_escaped_quote(const struct reader *reader) {
	return peek(reader, 0) == '\\' && peek(reader, 1) == '"';
}

static const char *read_quoted(struct reader *reader, struct esc_step *step) {
	struct reader ahead = *reader;
	size_t len = 0;
	for (; !accept(&ahead, '"'); len++) {
		if (peek(&ahead, 0) < 0)
			return "the closing quote is missing";
		ahead.at += 1 + at_escaped_quote(&ahead);
	}
	char *key = esc_arena_chars(reader->arena, len);
	if (!key)
		return "out of memory";
	for (size_t i = 0; i < len; i++) {
		reader->at += at_escaped_quote(reader);
		key[i] = reader->text.ptr[reader->at++];
	}
	reader->at = ahead.at;
	step->key = (struct esc_str){ key, len };
	return len || !reader->is_reference ? NULL : "a quoted key cannot be empty";
}

static const char *read_index(struct reader *reader, struct esc_step *step) {
	bool negative = accept(reader, '-');
	if (!negative)
		accept(reader, '+');
	if (!esc_is_digit(peek(reader, 0)))
		return "expected an index or a key in double quotes after [";
	for (; esc_is_digit(peek(reader, 0)); reader->at++) {
		if (step->index > (SIZE_MAX - 9) / 10)
			return "the index is too large";
		step->index = step->index * 10 + (size_t)(peek(reader, 0) - '0');
	}
	return negative && step->index ? "an index cannot be negative" : NULL;
}

static const char *read_step(struct reader *reader, struct esc_step *step) {
	bool first = reader->at == 0, dotted = accept(reader, '.');
	if (dotted && first && !reader->is_reference)
		return "it cannot start with a dot";
	if ((dotted && reader->is_reference) || !accept(reader, '['))
		return read_name(reader, step);

	const char *problem = NULL;
	if (accept(reader, '"'))
		problem = read_quoted(reader, step);
	else if (!reader->is_reference && accept(reader, '*'))
		step->key = ESC_STR("*");
	else if (first && reader->is_reference)
		problem = "it cannot start with an index";
	else
		problem = read_index(reader, step);
	return problem || accept(reader, ']') ? problem : "the closing ] is missing";
}

static const char *read_path(struct reader *reader, struct esc_path *ret) {
	struct esc_path path = { 0 };
	while (!reader->is_reference || !accept(reader, '}')) {
		if (peek(reader, 0) < 0 && reader->is_reference)
			return "the closing } is missing";
		if (peek(reader, 0) < 0)
			break;
		struct esc_step step = { 0 };
		const char *problem = read_step(reader, &step);
		if (problem)
			return problem;
		ESC_APPEND(reader->arena, path.steps, path.count, step);
		if (reader->arena->exhausted)
			return "out of memory";
	}
	if (reader->is_reference && !path.count)
		return "it is empty";
	*ret = path;
	return NULL;
}

int esc_path_parse(struct esc_arena *arena, struct esc_str text, struct esc_path *ret,
		   struct esc_err *err) {
	const char *problem = read_path(&(struct reader){ .arena = arena, .text = text }, ret);
	if (problem)
		return esc_fail(err, arena->exhausted ? -ENOMEM : -EINVAL, "invalid path %s: %s",
				ESC_QUOTE(text), problem);
	return 0;
}

const char *esc_path_parse_reference(struct esc_arena *arena, struct esc_str *text,
				     struct esc_path *ret) {
	struct reader reader = { .arena = arena, .text = *text, .is_reference = true };
	const char *problem = read_path(&reader, ret);
	*text = esc_str_from(*text, reader.at);
	return problem;
}

const struct esc_value *esc_path_lookup(const struct esc_value *root, struct esc_path path,
					bool *ret_secret) {
	const struct esc_value *value = root;
	unsigned flags = root->flags;
	for (size_t i = 0; i < path.count && value->kind != ESC_UNKNOWN; i++) {
		struct esc_step step = path.steps[i];
		const struct esc_value *next = esc_missing_previous(value, step);
		if (!next && step.key.ptr && value->kind == ESC_OBJECT) {
			next = esc_value_member(value, step.key);
			next = next ? next : value->rest;
		} else if (!step.key.ptr && value->kind == ESC_ARRAY && step.index < value->count) {
			next = value->items[step.index];
		}
		if (!next)
			return NULL;
		value = next;
		flags |= value->flags;
	}
	if (ret_secret)
		*ret_secret = flags & ESC_SECRET;
	return value;
}

static bool is_identifier(struct esc_str key) {
	return esc_str_is_word(key, "_") && !esc_is_digit(key.ptr[0]);
}

/* A final backslash would escape the closing quote, so only a bare name can end in one. */
static bool must_be_bare(struct esc_str key) {
	return key.len && key.ptr[key.len - 1] == '\\' && !memchr(key.ptr, '.', key.len) &&
	       !memchr(key.ptr, '[', key.len);
}

void esc_step_write(struct esc_buf *buf, struct esc_step step) {
	if (!step.key.ptr) {
		esc_buf_printf(buf, "[%zu]", step.index);
	} else if (is_identifier(step.key) || must_be_bare(step.key)) {
		if (buf->len)
			esc_buf_putc(buf, '.');
		esc_buf_add(buf, step.key);
	} else {
		esc_buf_puts(buf, "[\"");
		for (size_t i = 0; i < step.key.len; i++) {
			if (step.key.ptr[i] == '"')
				esc_buf_putc(buf, '\\');
			esc_buf_putc(buf, step.key.ptr[i]);
		}
		esc_buf_puts(buf, "\"]");
	}
}

void esc_path_write(struct esc_buf *buf, struct esc_path path) {
	for (size_t i = 0; i < path.count; i++)
		esc_step_write(buf, path.steps[i]);
}

struct esc_str esc_path_text(struct esc_arena *arena, struct esc_path path) {
	ESC_BUF(text);
	esc_path_write(&text, path);
	return esc_buf_to_arena(&text, arena);
}

#define PREVIOUS "previous"

static const struct esc_value missing = { .kind = ESC_NULL,
					  .flags = ESC_LACKS_PREVIOUS,
					  .text = { "", 0 } };

const struct esc_value *esc_mark_previous(struct esc_arena *arena, const struct esc_value *opened) {
	const struct esc_value *previous = esc_value_member(opened, ESC_STR(PREVIOUS));
	if (opened->kind != ESC_OBJECT || (previous && previous->kind != ESC_NULL))
		return opened;
	return esc_make_alias(ESC_BUILDER(arena, .place = opened->place,
					  .flags = opened->flags | ESC_LACKS_PREVIOUS),
			      opened);
}

const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step) {
	if (!(value->flags & ESC_LACKS_PREVIOUS))
		return NULL;
	return value->kind == ESC_NULL || (step.key.ptr && esc_str_is(step.key, PREVIOUS))
		       ? &missing
		       : NULL;
}
