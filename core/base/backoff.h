/* Waiting between tries at something that others are contending for. Start it zeroed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct esc_backoff {
	int64_t deadline, longest;
};

/* Sleeps for a short, uneven time. False, without sleeping, once it is time to give up. */
bool esc_backoff_wait(struct esc_backoff *backoff);
