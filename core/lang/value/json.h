/* Reads and writes JSON. Unlike jansson, it keeps the spelling of numbers and strings that hold
 * NUL, and leaves no copy in memory that is not wiped. There is no shared state. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

/* Reads exactly one value, all of it with the builder's place and flags; it may borrow from the
 * text. Returns 0, -ENOMEM, or -EINVAL with a message that quotes nothing. */
int esc_json_read(const struct esc_value_builder *builder, struct esc_str text,
		  const struct esc_value **ret, struct esc_err *err);
/* The value, with no place or flags, or NULL if the text cannot be read. */
const struct esc_value *esc_json_or_null(struct esc_arena *arena, struct esc_str text);
/* As esc_json_read() for a file, whose name starts the message, with the line and column. */
int esc_json_read_file(const struct esc_value_builder *builder, const struct esc_text *source,
		       const struct esc_value **ret, struct esc_err *err);

/* Writes JSON as it goes, so that secrets lie in no other buffer. Start it as `{ .buf = &buf }`.
 * The buffer may be emptied at any point, and its `failed` is the only error to check. */
struct esc_json_writer {
	struct esc_buf *buf;
	bool is_compact; /* no white space; otherwise indented, with a final newline */
	unsigned indent; /* 2 unless it is set */
	unsigned depth;
	bool has_items; /* the innermost container has one, so the next needs a comma */
	bool has_key;   /* a key waits for its value */
};

/* A pointer to a compact writer that lasts to the end of the block. */
#define ESC_JSON_COMPACT(buffer) (&(struct esc_json_writer){ .buf = (buffer), .is_compact = true })

/* In all of these, `key` is NULL for the outermost value, for an item of an array, and after
 * esc_out_key(). The bracket is that of an object or an array. */
void esc_out_open(struct esc_json_writer *out, const char *key, char bracket);
void esc_out_close(struct esc_json_writer *out, char bracket);
/* These two go around `{"KEY": [...]}`, the form of most listings. */
void esc_out_open_list(struct esc_json_writer *out, const char *key);
void esc_out_close_list(struct esc_json_writer *out);
/* Starts a member whose key may hold any bytes. */
void esc_out_key(struct esc_json_writer *out, struct esc_str key);

/* Bytes that are not UTF-8 become U+FFFD. */
void esc_out_str(struct esc_json_writer *out, const char *key, struct esc_str text);
void esc_out_text(struct esc_json_writer *out, const char *key, const char *text);
void esc_out_number(struct esc_json_writer *out, const char *key, uint64_t number);
void esc_out_bool(struct esc_json_writer *out, const char *key, bool truth);
void esc_out_null(struct esc_json_writer *out, const char *key);
/* A string in RFC 3339. */
void esc_out_time(struct esc_json_writer *out, const char *key, int64_t time);
/* The members `begin` and `end`. */
void esc_out_span(struct esc_json_writer *out, const struct esc_place *place);
/* Secrets are revealed. */
void esc_out_value(struct esc_json_writer *out, const char *key, const struct esc_value *value);
/* Starts a value, and returns the buffer, to which the caller adds it as JSON. */
struct esc_buf *esc_out_raw(struct esc_json_writer *out, const char *key);

/* A value or a string alone, with no final newline. With an indent of 0 there is no white space. */
void esc_json_write(struct esc_buf *buf, const struct esc_value *value, unsigned indent);
void esc_json_write_string(struct esc_buf *buf, struct esc_str bytes);
