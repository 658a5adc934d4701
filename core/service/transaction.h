/* How every change is made: read, decide, commit, and start again if someone else came first. */
#pragma once

#include "core/service/guard.h"

struct esc_transaction {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena *arena;   /* lasts for one try */
	struct esc_record *record; /* a copy, to change; it may not exist */
	struct esc_change change;
};

/* Checks the caller, changes the record and adds actions. With no action, nothing is committed. */
typedef int esc_plan(struct esc_transaction *transaction, void *context, struct esc_err *err);

/* `kind` names the change in the audit log, which also records a refusal. */
int esc_transact(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const char *kind, esc_plan *plan, void *context,
		 struct esc_err *err);

/* These fail only by exhausting the arena. */
void esc_transaction_add(struct esc_transaction *transaction, struct esc_action action);
void esc_transaction_store(struct esc_transaction *transaction, struct esc_record *record);
/* A copy of the record under another name, which lasts for the try. */
int esc_transaction_read(struct esc_transaction *transaction, const struct esc_name *name,
			 struct esc_record **ret, struct esc_err *err);
