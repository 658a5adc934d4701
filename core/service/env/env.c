#include "core/service/env/env.h"

#include "core/service/env/txn_helpers.h"

static int plan_create(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_definition *definition = context;
	struct esc_record *record = transaction->record;
	int rc = esc_step_create(transaction, record, err);
	if (rc == 0 && record->name.level == ESC_ENV)
		esc_step_revision(transaction, record,
				  (struct esc_saved){ .made = transaction->mark }, ESC_STR(""));
	if (rc == 0 && definition) {
		esc_buf_done(definition->diagnostics);
		rc = esc_step_save(transaction, record, definition, err);
	}
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .revision = record->latest });
	return rc;
}

int esc_env_create(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, const struct esc_definition *definition,
		   struct esc_err *err) {
	return esc_transact(service, caller, name, "create", plan_create, (void *)definition, err);
}

static int plan_delete(struct esc_transaction *transaction, void *unused, struct esc_err *err) {
	(void)unused;
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_admin(record, transaction->caller, err);
	if (rc == 0 && record->is_protected)
		return esc_fail(
			err, -EPERM,
			"cannot delete environment: deletion protection is enabled. Disable "
			"deletion protection with "
			"'escfs env settings set %s deletion-protected false' before deleting",
			record->name.text);
	esc_transaction_add(transaction,
			    (struct esc_action){ .kind = ESC_DO_DELETE, .record = record });
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .revision = record->latest });
	return rc;
}

int esc_env_delete(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, struct esc_err *err) {
	return esc_transact(service, caller, name, "delete", plan_delete, NULL, err);
}

static int plan_delete_empty(struct esc_transaction *transaction, void *unused,
			     struct esc_err *err) {
	struct esc_service *service = transaction->service;
	const struct esc_record *record = transaction->record;
	struct esc_names children = { 0 };
	int rc = record->name.level < ESC_ENV
			 ? service->backend->ops->children(service, &record->name,
							   transaction->arena, &children, err)
			 : 0;
	/* A migration may have brought a first revision with content. */
	struct esc_str first = { 0 };
	if (rc == 0 && record->latest == 1)
		rc = esc_step_read(transaction, record, 1, &first, err);
	if (rc == 0 && (children.count || record->latest > 1 || first.len))
		return esc_fail(err, -ENOTEMPTY, "%s is not empty", record->name.text);
	return rc < 0 ? rc : plan_delete(transaction, unused, err);
}

int esc_env_delete_empty(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_name *name, struct esc_err *err) {
	return esc_transact(service, caller, name, "delete", plan_delete_empty, NULL, err);
}

static int change_setting(struct esc_transaction *transaction, const char *name, bool *setting,
			  bool value, struct esc_err *err) {
	*setting = value;
	struct esc_str detail =
		esc_arena_printf(transaction->arena, "%s %s", name, value ? "true" : "false");
	esc_transaction_record(transaction, transaction->record,
			       (struct esc_event){ .detail = detail });
	return esc_authz_admin(transaction->record, transaction->caller, err);
}

static int plan_protect(struct esc_transaction *transaction, void *value, struct esc_err *err) {
	return change_setting(transaction, "deletion-protected", &transaction->record->is_protected,
			      *(const bool *)value, err);
}

int esc_env_protect(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, bool protect, struct esc_err *err) {
	return esc_transact(service, caller, name, "settings", plan_protect, &protect, err);
}

static int plan_share_history(struct esc_transaction *transaction, void *value,
			      struct esc_err *err) {
	return change_setting(transaction, "history-readable",
			      &transaction->record->history_readable, *(const bool *)value, err);
}

int esc_env_share_history(struct esc_service *service, const struct esc_caller *caller,
			  const struct esc_name *name, bool is_readable, struct esc_err *err) {
	return esc_transact(service, caller, name, "settings", plan_share_history, &is_readable,
			    err);
}
