/* Delays between retries. The caller owns each state, zeroes it first, and uses it from one thread
 * at a time. Times are on the monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/clock.h"
#include "core/base/macros.h"

struct esc_backoff {
	int64_t deadline, longest;
};

/* For contention: sleeps for a short time, with jitter. Returns false, without sleeping, once it is
 * time to give up. */
bool esc_backoff_wait(struct esc_backoff *backoff);

#define ESC_POLL_INTERVAL_MIN ESC_SECOND
#define ESC_POLL_INTERVAL_MAX (30 * ESC_SECOND)

/* Exponential backoff for a watcher that polls values. Zero it after a success. */
struct esc_poll_interval {
	int64_t pause;
};

static inline int64_t esc_poll_interval_failed(struct esc_poll_interval *interval) {
	interval->pause = interval->pause ? ESC_MIN(2 * interval->pause, ESC_POLL_INTERVAL_MAX)
					  : ESC_POLL_INTERVAL_MIN;
	return esc_clock_monotonic() + interval->pause;
}

/* When to poll for a lease's renewal. The minimum interval stops a busy loop on a lease that had
 * already expired at the last poll, as with a ttl of 0. */
static inline int64_t esc_poll_interval_renewal(int64_t renews, int64_t looked) {
	return renews > looked ? renews : looked + ESC_POLL_INTERVAL_MIN;
}
