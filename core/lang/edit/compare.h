/* Compares a text with a stored revision, to tell whether its save took place. */
#pragma once

#include "core/base/arena.h"

/* Whether a text says what a stored revision does, apart from comments and layout. Each secret of
 * the text may be sealed, or in plaintext, so the revision is given in both forms. */
bool esc_definition_matches(struct esc_str text, struct esc_str sealed, struct esc_str clear);
