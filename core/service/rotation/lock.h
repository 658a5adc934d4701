/* The lock on an environment's rotators, which holds across processes and hosts.
 *
 * It is a note, which its holder renews before each call to a rotator. A call has a deadline, so a
 * note that stays the same for longer than that has no call running, and may be taken over. So may
 * one whose process is known to have ended. */
#pragma once

#include <stdatomic.h>

#include "core/service/txn/transaction.h"

struct esc_rotation_lock {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_name name;
	const atomic_bool *abandoned; /* may be NULL */

	/* Set by taking it. */
	struct esc_id id;
	char token[64];
};

/* Takes `rwx`. It waits for as long as another holder is at work. */
int esc_rotation_lock_take(struct esc_rotation_lock *lock, struct esc_err *err);
/* Makes a change to the environment that is held. */
int esc_rotation_lock_transact(const struct esc_rotation_lock *lock, esc_plan *plan, void *context,
			       struct esc_err *err);
/* Has that change renew the hold. -ENOLCK if it was taken over. */
int esc_rotation_lock_renew(const struct esc_rotation_lock *lock,
			    struct esc_transaction *transaction, struct esc_err *err);
/* If this fails, the hold runs out by itself. */
void esc_rotation_lock_release(const struct esc_rotation_lock *lock);

static inline bool esc_rotation_lock_is_abandoned(const struct esc_rotation_lock *lock) {
	return lock->abandoned && *lock->abandoned;
}
