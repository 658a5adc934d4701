#include "core/service/env/env.h"

#include "core/service/env/txn_helpers.h"

static int plan_create(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_create_args *args = context;
	struct esc_record *record = transaction->record;
	int rc = esc_transaction_create(transaction, record, err);
	if (rc == 0 && record->name.level == ESC_ENV)
		esc_transaction_add_revision(
			transaction, record,
			(struct esc_revision_info){ .made = transaction->stamp }, ESC_STR(""));
	if (rc == 0 && args->definition) {
		const struct esc_definition definition =
			esc_definition_from_user(*args->definition);
		esc_buf_done(transaction->diagnostics);
		rc = esc_transaction_save(transaction, record, &definition, err);
	}
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .revision = record->latest });
	return rc;
}

static int create(struct esc_request *request, const struct esc_create_args *args) {
	if (args->definition && args->name.level != ESC_ENV)
		return esc_fail(request->err, -EINVAL, "only an environment has a definition");
	return esc_request_transact(request, &args->name, "create", plan_create, args);
}

static void code_create(struct esc_codec *codec, struct esc_create_args *args) {
	esc_code_target(codec, &args->name);
	ESC_CODE_OPTIONAL(codec, "definition", args->definition, esc_code_definition);
}

ESC_DEFINE_CHANGE(esc_create_op, "create", ESC_OP_ON_NAME, create, code_create);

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

ESC_DEFINE_TRANSACTION(esc_remove_op, "remove", ESC_OP_ON_ENV, "delete", plan_delete,
		       esc_code_target);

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
		rc = esc_transaction_text(transaction, record, 1, &first, err);
	if (rc == 0 && (children.count || record->latest > 1 || first.len))
		return esc_fail(err, -ENOTEMPTY, "%s is not empty", record->name.text);
	return rc < 0 ? rc : plan_delete(transaction, unused, err);
}

static int remove_empty(struct esc_request *request, const struct esc_name *name) {
	if (name->level == ESC_ROOT)
		return esc_fail(request->err, -EPERM, "the top of the store cannot be removed");
	return esc_request_transact(request, name, "delete", plan_delete_empty, NULL);
}

ESC_DEFINE_CHANGE(esc_remove_empty_op, "remove-empty", ESC_OP_ON_NAME, remove_empty,
		  esc_code_target);

static int change_setting(struct esc_transaction *transaction, const char *name, bool *setting,
			  const struct esc_setting_args *args, struct esc_err *err) {
	*setting = args->value;
	struct esc_str detail =
		esc_arena_printf(transaction->arena, "%s %s", name, args->value ? "true" : "false");
	esc_transaction_record(transaction, transaction->record,
			       (struct esc_event){ .detail = detail });
	return esc_authz_admin(transaction->record, transaction->caller, err);
}

static int plan_protect(struct esc_transaction *transaction, void *args, struct esc_err *err) {
	return change_setting(transaction, "deletion-protected", &transaction->record->is_protected,
			      args, err);
}

static void code_setting(struct esc_codec *codec, struct esc_setting_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_flag(codec, "value", &args->value);
}

ESC_DEFINE_TRANSACTION(esc_protect_op, "protect", ESC_OP_ON_ENV, "settings", plan_protect,
		       code_setting);

static int plan_share_history(struct esc_transaction *transaction, void *args,
			      struct esc_err *err) {
	return change_setting(transaction, "history-readable",
			      &transaction->record->history_readable, args, err);
}

ESC_DEFINE_TRANSACTION(esc_share_history_op, "share-history", ESC_OP_ON_ENV, "settings",
		       plan_share_history, code_setting);
