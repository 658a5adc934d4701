/* Reads a .env file. Nothing in it is expanded. */
#pragma once

#include "core/lang/node.h"

/* Whether the first line that says anything is an assignment. */
bool esc_dotenv_recognize(struct esc_str text);
/* Gives a mapping of strings, in which keys may repeat. It stops at the first error. */
const struct esc_node *esc_dotenv_read(const struct esc_text *source,
				       struct esc_diagnostics *diagnostics);
