/* Writes values and nodes as YAML that reads back the same. Secrets are revealed. The caller owns
 * the buffer. The functions are thread-safe. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/value.h"

enum esc_yaml_style {
	ESC_YAML_FUNCTION, /* fn::toYAML: indent 2, keys in byte order */
	ESC_YAML_COMMAND,  /* `open -f yaml`: indent 3, keys in natural order */
};

/* Block style, with a final newline. A string that is not UTF-8 is written as !!binary. */
void esc_yaml_write(struct esc_buf *buf, const struct esc_value *value, enum esc_yaml_style style);
/* Writes UTF-8 text in double quotes, on one line, which is valid anywhere in a document. */
void esc_yaml_write_quoted(struct esc_buf *buf, struct esc_str text);
/* Writes text on one line, in quotes only if it needs them. Not for use inside brackets. */
void esc_yaml_write_inline(struct esc_buf *buf, struct esc_str text);
/* Whether the text can be a block scalar: it needs no indentation indicator or `|+`, and has no
 * trailing blanks. */
bool esc_yaml_suits_block(struct esc_str text);
