#include "core/service/txn/transaction.h"

#include "core/base/backoff.h"
#include "core/service/audit/audit.h"

const struct esc_record *esc_change_record(const struct esc_change *change,
					   const struct esc_name *name) {
	for (size_t i = 0; change && i < change->count; i++)
		if (change->actions[i].kind == ESC_DO_STORE &&
		    esc_name_eq(&change->actions[i].record->name, name))
			return change->actions[i].record;
	return NULL;
}

const struct esc_str *esc_change_definition(const struct esc_change *change,
					    const struct esc_id *id, uint32_t revision) {
	for (size_t i = 0; change && i < change->count; i++) {
		const struct esc_action *action = &change->actions[i];
		if (action->kind == ESC_DO_REVISION && action->saved.revision == revision &&
		    esc_id_eq(&action->record->id, id))
			return &action->text;
	}
	return NULL;
}

bool esc_change_grants(const struct esc_change *change, const struct esc_id *imported,
		       const struct esc_id *importer) {
	for (size_t i = 0; change && i < change->count; i++) {
		const struct esc_action *action = &change->actions[i];
		if (action->kind == ESC_DO_GRANT && esc_id_eq(&action->grant->imported, imported) &&
		    esc_id_eq(&action->grant->importer, importer))
			return true;
	}
	return false;
}

void esc_transaction_add(struct esc_transaction *transaction, struct esc_action action) {
	ESC_APPEND(transaction->arena, transaction->change.actions, transaction->change.count,
		   action);
}

void esc_transaction_put_metadata(struct esc_transaction *transaction,
				  const struct esc_record *record,
				  struct esc_metadata_item metadata) {
	esc_transaction_add(transaction, (struct esc_action){ .kind = ESC_DO_PUT_METADATA,
							      .record = record,
							      .metadata = metadata });
}

void esc_transaction_remove_metadata(struct esc_transaction *transaction,
				     const struct esc_record *record,
				     struct esc_metadata_item metadata) {
	esc_transaction_add(transaction, (struct esc_action){ .kind = ESC_DO_REMOVE_METADATA,
							      .record = record,
							      .metadata = metadata });
}

void esc_transaction_store(struct esc_transaction *transaction, const struct esc_record *record) {
	if (!esc_change_record(&transaction->change, &record->name))
		esc_transaction_add(transaction,
				    (struct esc_action){ .kind = ESC_DO_STORE, .record = record });
}

void esc_transaction_audit(struct esc_transaction *transaction, const struct esc_record *record,
			   struct esc_event event) {
	struct esc_event whole =
		esc_event_of(transaction->caller, transaction->kind,
			     event.path.len ? event.path : esc_str_of(record->name.text), 0);
	if (event.kind.len)
		whole.kind = event.kind;
	whole.revision = event.revision;
	whole.detail = event.detail;
	whole.subjects = (struct esc_ids){ &record->id, 1 };
	ESC_APPEND(transaction->arena, transaction->change.events, transaction->change.event_count,
		   whole);
}

void esc_transaction_record(struct esc_transaction *transaction, const struct esc_record *record,
			    struct esc_event event) {
	esc_transaction_store(transaction, record);
	esc_transaction_audit(transaction, record, event);
}

int esc_transaction_read(struct esc_transaction *transaction, const struct esc_name *name,
			 struct esc_record **ret, struct esc_err *err) {
	struct esc_service *service = transaction->service;
	*ret = (struct esc_record *)esc_change_record(&transaction->change, name);
	if (*ret)
		return 0;
	ESC_HELD(held);
	int rc = esc_authz_reach(transaction->service, transaction->caller, name, &held, err);
	if (rc < 0)
		return rc;
	*ret = ESC_NEW(transaction->arena, struct esc_record, 1);
	if (!*ret)
		return esc_fail_memory(err);
	if (name->level > ESC_ROOT)
		return service->backend->ops->record(service, name, transaction->arena, *ret, err);
	**ret = *(const struct esc_record *)held->content;
	return 0;
}

int esc_transaction_metadata(struct esc_transaction *transaction, const struct esc_record *record,
			     struct esc_str name, struct esc_metadata_item *ret,
			     struct esc_err *err) {
	return ESC_REPO_CALL(transaction->service, metadata, record, name, transaction->arena, ret,
			     err);
}

/* The change has been refused already, so a failure to say so changes nothing. */
static void record_refusal(const struct esc_transaction *transaction, const struct esc_name *name,
			   int rc) {
	const struct esc_record *record = transaction->record;
	struct esc_event event =
		esc_event_of(transaction->caller, transaction->kind,
			     esc_str_of(record ? record->name.text : name->text), rc);
	if (record)
		event.subjects = (struct esc_ids){ &record->id, 1 };
	(void)esc_audit_record(transaction->service, &event, ESC_BLOCKING, &(struct esc_err){ 0 });
}

/* Returns the outcome, or else a failure to record. */
static int record_checks(const struct esc_transaction *transaction, int outcome,
			 struct esc_err *err) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < transaction->check_count; i++)
		rc = esc_audit_record(transaction->service, &transaction->checks[i], ESC_BLOCKING,
				      outcome < 0 ? &(struct esc_err){ 0 } : err);
	return outcome < 0 ? outcome : rc;
}

static int try_once(struct esc_transaction transaction, const struct esc_name *name, esc_plan *plan,
		    void *context, struct esc_err *err) {
	ESC_ARENA(arena);
	transaction.arena = &arena;
	transaction.stamp = (struct esc_author_stamp){ esc_clock_wall(), transaction.caller->uid };
	int rc = esc_service_sync(transaction.service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_transaction_read(&transaction, name, &transaction.record, err);
	if (rc == 0)
		rc = plan(&transaction, context, err);
	if (rc == -EACCES || rc == -EPERM)
		record_refusal(&transaction, name, rc);
	if (rc == 0 && arena.exhausted)
		rc = esc_fail_memory(err);
	if (rc < 0 || !transaction.change.count)
		return record_checks(&transaction, rc, err);
	for (size_t i = 0; i < transaction.check_count; i++)
		ESC_APPEND(&arena, transaction.change.events, transaction.change.event_count,
			   transaction.checks[i]);
	if (arena.exhausted)
		return esc_fail_memory(err);
	return ESC_REPO_CALL(transaction.service, commit, &transaction.change, err);
}

int esc_request_transact(const struct esc_request *request, const struct esc_name *name,
			 const char *kind, esc_plan *plan, const void *context) {
	const struct esc_transaction start = { .service = request->service,
					       .caller = request->caller,
					       .kind = kind,
					       .diagnostics = request->diagnostics,
					       .withheld = request->withheld };
	struct esc_backoff backoff = { 0 };
	for (;;) {
		int rc = try_once(start, name, plan, (void *)context, request->err);
		if (rc != ESC_CAS_FAILED)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(request->err, -EBUSY,
					"%s keeps being changed by others; try again", name->text);
	}
}

int esc_transact(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const char *kind, esc_plan *plan, void *context,
		 struct esc_err *err) {
	const struct esc_request request = { .service = service, .caller = caller, .err = err };
	return esc_request_transact(&request, name, kind, plan, context);
}
