#pragma once

#include "core/base/clock.h"
#include "core/base/macros.h"

#define ESC_POLL_INTERVAL_MIN ESC_SECOND
#define ESC_POLL_INTERVAL_MAX (30 * ESC_SECOND)

/* Exponential backoff for a watcher that polls values. Zero it after a success. */
struct esc_poll_interval {
	int64_t pause;
};

static inline int64_t esc_poll_interval_failed(struct esc_poll_interval *pace) {
	pace->pause = pace->pause ? ESC_MIN(2 * pace->pause, ESC_POLL_INTERVAL_MAX)
				  : ESC_POLL_INTERVAL_MIN;
	return esc_clock_steady() + pace->pause;
}

/* When to poll for a lease's renewal. The minimum interval stops a busy loop on a lease that had
 * already expired at the last poll, as with a ttl of 0. */
static inline int64_t esc_poll_interval_renewal(int64_t renews, int64_t looked) {
	return renews > looked ? renews : looked + ESC_POLL_INTERVAL_MIN;
}
