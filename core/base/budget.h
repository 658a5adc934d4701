/* One bound on the memory that a server's requests take together.
 *
 * Arenas and buffers charge the meter of the thread that grows them, if it has one. A request has a
 * little for nothing, and borrows the rest from a pool. When the pool is empty, one request at a
 * time may go beyond it and the others wait, so that some request can always finish. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "core/base/clock.h"
#include "core/base/limits.h"
#include "core/base/macros.h"

/* How long the others wait for one request that exceeds the pool. It may be stuck on a lock that
 * one of them holds, or on its client. */
#define ESC_BUDGET_TIMEOUT (20 * ESC_SECOND)

enum {
	ESC_BUDGET_FREE_BYTES = ESC_MIB,
	ESC_BUDGET_POOL_BYTES = 128 * ESC_MIB,
	/* Anyone who can log in may send an unsaved definition, so these have a pool of their own,
	 * and a limit each. */
	ESC_UNSAVED_POOL_BYTES = 32 * ESC_MIB,
	ESC_UNSAVED_BYTES_MAX = 96 * ESC_MIB,
};

struct esc_budget_pool {
	size_t lent;
	bool is_exceeded; /* by one request */
	uint64_t turns;   /* how many have exceeded it */
};

struct esc_budget {
	pthread_mutex_t mutex;
	pthread_cond_t repaid;
	struct esc_budget_pool general, unsaved;
};

/* What one request holds. Start it zeroed. */
struct esc_meter {
	struct esc_budget *budget;
	size_t used, borrowed;
	bool is_unsaved, exceeds_pool;
	/* Why it is given no more: -EFBIG past its own limit, or ESC_OVERLOADED after waiting in
	 * vain. */
	int refusal;
};

void esc_budget_init(struct esc_budget *budget);

/* Until it is stopped, this thread charges that meter, which must hold nothing. */
void esc_meter_start(struct esc_meter *meter, struct esc_budget *budget);
/* What the meter holds stays charged until it is released, by any thread. */
void esc_meter_stop(void);
void esc_meter_shrink(struct esc_meter *meter, size_t bytes_kept);
void esc_meter_release(struct esc_meter *meter);

/* These are about this thread's meter, and do nothing if it has none. */

/* May wait. False if the memory must not be taken. */
bool esc_meter_charge(size_t bytes);
void esc_meter_credit(size_t bytes);
/* Call it before an unsaved definition is read. */
void esc_meter_restrict(void);
/* If so, a lack of memory says nothing about what was being evaluated. */
bool esc_meter_has_refused(void);
