/* Values as YAML that reads back as the same value. Secrets are revealed. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/value.h"

enum esc_yaml_style {
	ESC_YAML_FUNCTION, /* fn::toYAML: indent 2, keys in byte order */
	ESC_YAML_COMMAND,  /* `open -f yaml`: indent 3, keys in natural order */
};

/* Block style, with a final newline. A string that is not UTF-8 is written as !!binary. */
void esc_yaml_write(struct esc_buf *buf, const struct esc_value *value, enum esc_yaml_style style);
/* UTF-8 text in double quotes, on one line: fit for any place in a document. */
void esc_yaml_write_quoted(struct esc_buf *buf, struct esc_str text);
/* Text on one line outside brackets, in quotes only if it needs them. */
void esc_yaml_write_inline(struct esc_buf *buf, struct esc_str text);
/* Lines that need neither an indentation indicator nor `|+`, and have no blanks to lose. */
bool esc_yaml_suits_block(struct esc_str text);
