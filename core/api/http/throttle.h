/* Counts failed logins by address, in a table of fixed size. Threads may share a throttle. */
#pragma once

#include <pthread.h>

#include "core/api/http/peer.h"

#define ESC_THROTTLE_WINDOW (60 * ESC_SECOND)

enum {
	ESC_THROTTLE_ADDRESSES = 4096,
	/* Of all addresses together, in a window. */
	ESC_FAILED_LOGINS_AUDITED_MAX = 100,
};

struct esc_failure_count {
	uint64_t address;
	int64_t ends;
	uint64_t count;
};

struct esc_throttle {
	pthread_mutex_t mutex;
	struct esc_failure_count audited, addresses[ESC_THROTTLE_ADDRESSES];
};

struct esc_throttle_result {
	int64_t wait; /* how long the address is throttled; 0 if it is not */
	bool should_audit;
};

/* Counts one more failure, at that time on the steady clock. */
struct esc_throttle_result esc_throttle_count(struct esc_throttle *throttle, uint64_t address,
					      int64_t now);
