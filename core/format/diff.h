/* Unified diffs, as patch(1) reads them, and the redaction of definitions before a diff. Texts are
 * borrowed, and the caller owns the buffer and the arena. The functions are thread-safe. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

struct esc_diff_text {
	struct esc_str label, text;
};

/* Writes nothing for equal texts. The diff is always right, and is the shortest unless finding that
 * would take long. Running out of memory fails the buffer. */
void esc_diff_write(struct esc_buf *buf, struct esc_diff_text old, struct esc_diff_text new);

#define ESC_UNDECIDED_TEXT "[secret, changed or re-encrypted]"

struct esc_diff_side {
	struct esc_str text;
	/* Two optional ways to learn a ciphertext's plaintext. */
	const struct esc_value *values;
	struct esc_str decrypted; /* the same definition, with any of its secrets in clear */

	struct esc_str result; /* UTF-8, in the arena */
};

/* Replaces each secret by [secret], or in the new text by [secret, changed]. Ciphertext would
 * reveal a secret's length, and differs each time it is made. Returns 0, -ENOMEM, or 1 if it could
 * not tell of some secret whether it changed. */
int esc_diff_redact(struct esc_arena *arena, struct esc_diff_side *old, struct esc_diff_side *new,
		    struct esc_err *err);
