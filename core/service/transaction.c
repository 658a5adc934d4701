#include "core/service/transaction.h"

#include "core/base/backoff.h"
#include "core/service/audit.h"

void esc_transaction_add(struct esc_transaction *transaction, struct esc_action action) {
	struct esc_change *change = &transaction->change;
	struct esc_action *actions =
		esc_arena_grow(transaction->arena, change->actions, change->count, sizeof(action));
	if (!actions)
		return;
	actions[change->count++] = action;
	change->actions = actions;
}

void esc_transaction_store(struct esc_transaction *transaction, struct esc_record *record) {
	record->modified = transaction->change.event.time;
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_STORE, record });
}

int esc_transaction_read(struct esc_transaction *transaction, const struct esc_name *name,
			 struct esc_record **ret, struct esc_err *err) {
	struct esc_origin *source = transaction->service->source;
	ESC_HELD(held);
	int rc = esc_guard_reach(transaction->service, transaction->caller, name, &held, err);
	if (rc < 0)
		return rc;
	*ret = ESC_NEW(transaction->arena, struct esc_record, 1);
	if (!*ret)
		return esc_fail_memory(err);
	if (name->level > ESC_ROOT)
		return source->ops->record(source, name, transaction->arena, *ret, err);
	**ret = *(const struct esc_record *)held->content;
	return 0;
}

/* The change has been refused already, so a failure to say so changes nothing. */
static void record_refusal(const struct esc_transaction *transaction, const char *kind, int rc) {
	const struct esc_event *attempt = &transaction->change.event;
	struct esc_event event = esc_event_of(transaction->caller, kind, attempt->path, rc);
	event.subjects = attempt->subjects;
	(void)esc_audit_record(transaction->service, &event, ESC_MAY_WAIT, &(struct esc_err){ 0 });
}

static int try_once(struct esc_transaction transaction, const struct esc_name *name,
		    const char *kind, esc_plan *plan, void *context, struct esc_err *err) {
	struct esc_origin *source = transaction.service->source;
	ESC_ARENA(arena);
	transaction.arena = &arena;
	transaction.change.event =
		esc_event_of(transaction.caller, kind, esc_str_of(name->text), 0);
	int rc = esc_service_catch_up(transaction.service, ESC_MAY_WAIT, err);
	if (rc == 0)
		rc = esc_transaction_read(&transaction, name, &transaction.record, err);
	if (rc == 0) {
		transaction.change.event.subjects = (struct esc_ids){ &transaction.record->id, 1 };
		rc = plan(&transaction, context, err);
	}
	if (rc == -EACCES || rc == -EPERM)
		record_refusal(&transaction, kind, rc);
	if (rc == 0 && arena.exhausted)
		rc = esc_fail_memory(err);
	return rc < 0 || !transaction.change.count
		       ? rc
		       : source->ops->commit(source, &transaction.change, err);
}

int esc_transact(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const char *kind, esc_plan *plan, void *context,
		 struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (;;) {
		int rc = try_once((struct esc_transaction){ service, caller }, name, kind, plan,
				  context, err);
		if (rc != -EAGAIN)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "%s keeps being changed by others; try again",
					name->text);
	}
}
