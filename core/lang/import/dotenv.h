/* Reads a .env file. */
#pragma once

#include "core/lang/yaml/node.h"

/* Whether the first line that is neither blank nor a comment is NAME=VALUE. */
bool esc_dotenv_recognize(struct esc_str text);
/* Gives a mapping of strings, in which keys may repeat. It stops at the first error. If it
 * `expands`, a value with a `${NAME}` that the file sets is a template, whose paths start at that
 * mapping. */
const struct esc_node *esc_dotenv_read(const struct esc_text *source, bool expands,
				       struct esc_diagnostics *diagnostics);
