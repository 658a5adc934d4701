#include "core/base/budget.h"

#include <errno.h>

#include "core/base/err.h"
#include "core/base/thread.h"

/* The meter is thread-local because arenas and buffers are made everywhere, with no context. */
static _Thread_local struct esc_meter *current;

void esc_budget_init(struct esc_budget *budget) {
	*budget = (struct esc_budget){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .repaid = PTHREAD_COND_INITIALIZER };
}

void esc_meter_start(struct esc_meter *meter, struct esc_budget *budget) {
	*meter = (struct esc_meter){ .budget = budget };
	current = meter;
}

void esc_meter_stop(void) {
	current = NULL;
}

static struct esc_budget_pool *pool_of(const struct esc_meter *meter) {
	return meter->is_unsaved ? &meter->budget->unsaved : &meter->budget->general;
}

static size_t debt_of(size_t used) {
	return used - ESC_MIN(used, (size_t)ESC_BUDGET_FREE_BYTES);
}

/* Sets what the meter has borrowed from its pool to `debt`. False if the pool has too little. */
static bool set_debt(struct esc_meter *meter, size_t debt) {
	struct esc_budget_pool *pool = pool_of(meter);
	size_t others = pool->lent - meter->borrowed;
	if (others + debt > (meter->is_unsaved ? ESC_UNSAVED_POOL_BYTES : ESC_BUDGET_POOL_BYTES))
		return false;
	if (debt < meter->borrowed || meter->exceeds_pool)
		pthread_cond_broadcast(&meter->budget->repaid);
	if (meter->exceeds_pool)
		pool->is_exceeded = meter->exceeds_pool = false;
	pool->lent = others + debt;
	meter->borrowed = debt;
	return true;
}

static int borrow(struct esc_meter *meter, size_t debt) {
	struct esc_budget *budget = meter->budget;
	struct esc_budget_pool *pool = pool_of(meter);
	int64_t deadline = 0;
	uint64_t turn = 0;
	ESC_LOCKED(&budget->mutex);
	while (!meter->exceeds_pool && !set_debt(meter, debt)) {
		if (turn != pool->turns) {
			turn = pool->turns;
			deadline = esc_clock_monotonic() + ESC_BUDGET_TIMEOUT;
		}
		if (!pool->is_exceeded) {
			set_debt(meter, 0); /* frees its share for the waiters */
			pool->is_exceeded = meter->exceeds_pool = true;
			pool->turns++;
		} else if (!esc_wait_until(&budget->repaid, &budget->mutex, deadline)) {
			return ESC_OVERLOADED;
		}
	}
	return 0;
}

bool esc_meter_charge(size_t bytes) {
	struct esc_meter *meter = current;
	if (!meter)
		return true;
	size_t debt = debt_of(meter->used + bytes);
	if (debt > meter->borrowed) {
		if (!meter->refusal)
			meter->refusal =
				meter->is_unsaved && meter->used + bytes > ESC_UNSAVED_BYTES_MAX
					? -EFBIG
					: borrow(meter, debt);
		/* Small charges still pass, so that a refused request can record how it ended. */
		if (meter->refusal && bytes > ESC_BUDGET_FREE_BYTES / 16)
			return false;
	}
	meter->used += bytes;
	return true;
}

static void credit(struct esc_meter *meter, size_t bytes) {
	meter->used -= ESC_MIN(meter->used, bytes);
	size_t debt = debt_of(meter->used);
	if (debt >= meter->borrowed && !meter->exceeds_pool)
		return;
	ESC_LOCKED(&meter->budget->mutex);
	(void)set_debt(meter, debt);
}

void esc_meter_credit(size_t bytes) {
	if (current)
		credit(current, bytes);
}

void esc_meter_shrink(struct esc_meter *meter, size_t bytes_kept) {
	credit(meter, meter->used - ESC_MIN(meter->used, bytes_kept));
}

void esc_meter_release(struct esc_meter *meter) {
	credit(meter, meter->used);
}

void esc_meter_restrict(void) {
	if (!current)
		return;
	esc_meter_release(current);
	current->is_unsaved = true;
}

bool esc_meter_has_refused(void) {
	return current && current->refusal;
}
