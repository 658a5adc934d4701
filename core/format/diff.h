/* Unified diffs, as patch(1) reads them, and the redaction of definitions before a diff. Texts are
 * borrowed, and the caller owns the buffer and the arena. The functions are thread-safe. */
#pragma once

#include "core/base/buf.h"

struct esc_diff_text {
	struct esc_str label, text;
};

/* Writes nothing for equal texts. The diff is always right, and is the shortest unless finding that
 * would take long. Running out of memory fails the buffer. */
void esc_diff_write(struct esc_buf *buf, struct esc_diff_text old, struct esc_diff_text new);
