/* JSON for values. Unlike jansson, it keeps the spelling of numbers, and strings that hold NUL. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"
#include "core/lang/value/value.h"

/* Reads exactly one value, all of it with the maker's place and flags; it may borrow from the text.
 * Returns 0, -ENOMEM, or -EINVAL with a message that quotes nothing. */
int esc_json_read(const struct esc_value_builder *builder, struct esc_str text,
		  const struct esc_value **ret, struct esc_err *err);
/* The same for a file, whose name starts the message, with the line and column. */
int esc_json_read_file(const struct esc_value_builder *builder, const struct esc_text *source,
		       const struct esc_value **ret, struct esc_err *err);

/* With an indent of 0 there is no white space. Secrets are revealed; there is no final newline. */
void esc_json_write(struct esc_buf *buf, const struct esc_value *value, unsigned indent);
void esc_json_write_string(struct esc_buf *buf, struct esc_str bytes);
