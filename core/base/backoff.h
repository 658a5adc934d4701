/* Delays between retries. The caller owns each state, zeroes it first, and uses it from one thread
 * at a time. Times are on the monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct esc_backoff {
	int64_t deadline, longest;
};

/* For contention: sleeps for a short time, with jitter. Returns false, without sleeping, once it is
 * time to give up. */
bool esc_backoff_wait(struct esc_backoff *backoff);
