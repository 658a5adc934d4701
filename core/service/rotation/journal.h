/* The pending record of one rotator: what a rotation that is cut short leaves to the next. It is
 * committed before the rotator is called, and removed in the commit that saves the new state. */
#pragma once

#include "core/service/provider/provider.h"

struct esc_rotation_lock;
struct esc_transaction;

struct esc_journal {
	const struct esc_rotation_lock *lock;
	struct esc_str path; /* of the site */
	struct esc_invocation *call;
	const struct esc_value *memo, *result; /* either may be NULL */
};

/* For rotators. A memo is an object that says what one is about to do elsewhere. */

/* The memo of an earlier call at this path that failed or was cut short, or NULL. The inputs and
 * the state may have been different then. */
const struct esc_value *esc_journal_memo(const struct esc_invocation *call);
/* Replaces the memo durably; NULL drops it. After a failure the rotator must stop. */
int esc_journal_commit(struct esc_invocation *call, const struct esc_value *memo,
		       struct esc_err *err);

/* For rotate.c. A rotator that waits after its work is done calls esc_journal_succeed() too. */

/* Commits the record. If an earlier call has made a new state from this one, and it was never
 * saved, that is the `result`. */
int esc_journal_begin(struct esc_journal *journal, struct esc_err *err);
/* Keeps the call's value until it is saved. */
int esc_journal_succeed(struct esc_journal *journal, struct esc_err *err);
int esc_journal_remove(struct esc_transaction *transaction, struct esc_str path,
		       struct esc_err *err);
