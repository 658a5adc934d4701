/* When whoever follows values looks again. Times are on the steady clock. */
#pragma once

#include "core/base/clock.h"
#include "core/base/macros.h"

#define ESC_POLL_INTERVAL_MIN ESC_SECOND
#define ESC_POLL_INTERVAL_MAX (30 * ESC_SECOND)

/* Zero it after a success. */
struct esc_poll_interval {
	int64_t pause;
};

static inline int64_t esc_poll_interval_failed(struct esc_poll_interval *pace) {
	pace->pause = pace->pause ? ESC_MIN(2 * pace->pause, ESC_POLL_INTERVAL_MAX)
				  : ESC_POLL_INTERVAL_MIN;
	return esc_clock_steady() + pace->pause;
}

/* A lease that had ended by the time of the look, as with a ttl of 0, would have it spin. */
static inline int64_t esc_poll_interval_renewal(int64_t renews, int64_t looked) {
	return renews > looked ? renews : looked + ESC_POLL_INTERVAL_MIN;
}
