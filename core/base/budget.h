/* A limit on the total memory of a server's requests. Arenas and buffers charge the meter of the
 * thread that grows them, if it has one. Each request has a small free allowance, and borrows the
 * rest from a pool. When the pool is empty, one request at a time may exceed it while the others
 * wait, so that some request can always finish.
 *
 * The server owns the budget, which locks internally. A request owns its meter, and one thread uses
 * that at a time. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "core/base/clock.h"
#include "core/base/limits.h"
#include "core/base/macros.h"

/* How long other requests wait for the one that exceeds the pool. The wait is bounded because that
 * request may be blocked on a lock that a waiter holds, or on its client. */
#define ESC_BUDGET_TIMEOUT (20 * ESC_SECOND)

enum {
	ESC_BUDGET_FREE_BYTES = ESC_MIB,
	ESC_BUDGET_POOL_BYTES = 128 * ESC_MIB,
	/* Anyone who can log in may send an unsaved definition, so such requests have a separate
	 * pool and a limit each. */
	ESC_UNSAVED_POOL_BYTES = 32 * ESC_MIB,
	ESC_UNSAVED_BYTES_MAX = 96 * ESC_MIB,
};

struct esc_budget_pool {
	size_t lent;
	bool is_exceeded; /* by one request */
	uint64_t turns;   /* how often it has been exceeded */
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
	/* Why charges are refused: -EFBIG past its own limit, or ESC_OVERLOADED on a timeout. */
	int refusal;
};

void esc_budget_init(struct esc_budget *budget);

/* Makes this thread charge the meter, which must hold nothing, until esc_meter_stop(). */
void esc_meter_start(struct esc_meter *meter, struct esc_budget *budget);
/* What the meter holds stays charged until it is released, by any thread. */
void esc_meter_stop(void);
void esc_meter_shrink(struct esc_meter *meter, size_t bytes_kept);
void esc_meter_release(struct esc_meter *meter);

/* The functions below act on this thread's meter, and do nothing if it has none. */

/* May wait. False if the memory must not be taken. */
bool esc_meter_charge(size_t bytes);
void esc_meter_credit(size_t bytes);
/* Moves the meter to the pool for unsaved definitions. Call it before reading one. */
void esc_meter_restrict(void);
/* Whether a charge was refused. If so, running out of memory is no fault of the definition. */
bool esc_meter_has_refused(void);
