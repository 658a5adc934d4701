#include "core/base/backoff.h"

#include "core/base/clock.h"
#include "core/base/macros.h"

#define TIMEOUT (30 * ESC_SECOND)
#define PAUSE_MAX (16 * ESC_MILLISECOND)

bool esc_backoff_wait(struct esc_backoff *backoff) {
	int64_t now = esc_clock_monotonic();
	if (!backoff->deadline)
		*backoff = (struct esc_backoff){ .deadline = now + TIMEOUT,
						 .longest = ESC_MILLISECOND / 2 };
	if (now > backoff->deadline)
		return false;
	backoff->longest = ESC_MIN(2 * backoff->longest, PAUSE_MAX);
	/* The clock's low digits serve as jitter, so that contenders do not retry in step. */
	struct timespec pause = esc_timespec(now % 1021 * backoff->longest / 1021);
	nanosleep(&pause, NULL);
	return true;
}
