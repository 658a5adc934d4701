/* The lock on an environment's rotators, across processes and hosts.
 *
 * The lock is a metadata item, which its holder renews before each call to a rotator. A call has a
 * deadline, so a lock that stays the same for longer than that has no call running, and may be
 * taken over. So may one whose process is known to have ended. */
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
/* Runs a transaction on the locked environment. */
int esc_rotation_lock_transact(const struct esc_rotation_lock *lock, esc_plan *plan, void *context,
			       struct esc_err *err);
/* Renews the lock as part of such a transaction. -ENOLCK if it was taken over. */
int esc_rotation_lock_renew(const struct esc_rotation_lock *lock,
			    struct esc_transaction *transaction, struct esc_err *err);
/* If this fails, the lock goes stale by itself. */
void esc_rotation_lock_release(const struct esc_rotation_lock *lock);

static inline bool esc_rotation_lock_is_abandoned(const struct esc_rotation_lock *lock) {
	return lock->abandoned && *lock->abandoned;
}
