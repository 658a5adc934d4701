/* Makes two definitions fit to compare. Ciphertext tells a secret's length, and differs each time
 * it is made, so a word takes its place: [secret], or in the new one [secret, changed]. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

#define ESC_UNDECIDED_TEXT "[secret, changed or re-encrypted]"

struct esc_veiled {
	struct esc_str text;
	/* Either may tell what a ciphertext holds, and both are optional. */
	const struct esc_value *values;
	struct esc_str decrypted; /* the same definition, with any of its secrets in clear */

	struct esc_str result; /* UTF-8, in the arena */
};

/* Returns 0, -ENOMEM, or 1 if it could not tell of every secret whether it changed. */
int esc_diff_redact(struct esc_arena *arena, struct esc_veiled *old, struct esc_veiled *new,
		    struct esc_err *err);
