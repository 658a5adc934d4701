/* Replaces the secrets in values by placeholders. A result lives in the arena, which the caller
 * checks afterwards, and shares parts with the original. The functions are thread-safe. */
#pragma once

#include "core/lang/value/path.h"

#define ESC_SECRET_TEXT "[secret]"
#define ESC_CHANGED_TEXT "[secret, changed]"

/* What is at a path, marked secret if it lies inside a secret. NULL if there is nothing. */
const struct esc_value *esc_value_at(struct esc_arena *arena, const struct esc_value *root,
				     struct esc_path path);

/* Each secret node, with all that is below it, becomes the string [secret], and so do keys
 * that come from one. Accepts NULL. */
const struct esc_value *esc_redact(struct esc_arena *arena, const struct esc_value *value);
/* The same, but a secret that is not known stays unknown. */
const struct esc_value *esc_redact_known(struct esc_arena *arena, const struct esc_value *value);
/* The same for two values that are to be compared; either may be NULL. A secret in the new one
 * says if it differs from what was in its place. Equal parts stay equal, whichever is secret. */
void esc_redact_pair(struct esc_arena *arena, const struct esc_value **old,
		     const struct esc_value **new);
