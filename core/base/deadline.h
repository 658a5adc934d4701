/* When to give up waiting for something outside this process. */
#pragma once

#include <stdatomic.h>

#include "core/base/clock.h"
#include "core/base/macros.h"

struct esc_deadline {
	int64_t at;                   /* on the steady clock */
	const atomic_bool *abandoned; /* if set, the deadline is now; may be NULL */
};

static inline int64_t esc_deadline_left(struct esc_deadline deadline) {
	if (deadline.abandoned && *deadline.abandoned)
		return 0;
	int64_t left = deadline.at - esc_clock_steady();
	return ESC_MAX(left, 0);
}

/* The timeout for poll() in milliseconds, short enough to notice `abandoned`. 0 once the deadline
 * has passed. */
static inline int esc_deadline_nap(struct esc_deadline deadline) {
	int64_t left = (esc_deadline_left(deadline) + ESC_MILLISECOND - 1) / ESC_MILLISECOND;
	return (int)ESC_MIN(left, 100);
}
