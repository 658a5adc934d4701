#include "core/service/env/txn_helpers.h"

static void inherit(struct esc_record *record, const struct esc_record *parent) {
	if (!parent->has_defaults)
		return;
	esc_policy_inherit(&record->policy, &parent->defaults);
	record->has_defaults = record->name.level < ESC_ENV;
	record->defaults = parent->defaults;
}

/* A foreign owner's default ACL could hand that user what is saved here, so the org's applies. */
static int choose_defaults(struct esc_transaction *transaction, struct esc_record **folder,
			   struct esc_err *err) {
	if ((*folder)->name.level != ESC_PROJECT || !(*folder)->has_defaults)
		return 0;
	int rc = esc_foreign_project(transaction->service, transaction->caller, *folder, err);
	struct esc_name org = esc_name_ancestor(&(*folder)->name, ESC_ORG);
	return rc > 0 ? esc_transaction_read(transaction, &org, folder, err) : rc;
}

int esc_authz_reuse_name(const struct esc_record *record, const struct esc_record *parent,
			 const struct esc_caller *caller, struct esc_err *err) {
	if (record->was_deleted && esc_authz_admin(parent, caller, err) < 0)
		return esc_fail(err, -EPERM, "cannot reuse the deleted name %s", record->name.text);
	return 0;
}

int esc_transaction_create(struct esc_transaction *transaction, struct esc_record *record,
			   struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_service *service = transaction->service;
	if (record->exists)
		return esc_fail(err, -EEXIST,
				"%s %s already exists; edit it, or choose another name",
				esc_level_noun(record->name.level), record->name.text);
	struct esc_name name = esc_name_ancestor(&record->name, record->name.level - 1);
	struct esc_record *parent;
	int rc = esc_transaction_read(transaction, &name, &parent, err);
	if (rc == 0 && !parent->exists)
		rc = esc_transaction_create(transaction, parent, err);
	if (rc == 0)
		rc = esc_authz_rights(parent, caller, ESC_MAY_CREATE, err);
	if (rc == 0)
		rc = esc_authz_reuse_name(record, parent, caller, err);
	struct esc_record *with_defaults = parent;
	if (rc == 0)
		rc = choose_defaults(transaction, &with_defaults, err);
	if (rc != 0)
		return rc;

	record->exists = true;
	record->created = record->modified = transaction->stamp.time;
	record->policy = (struct esc_policy){ .uid = caller->uid,
					      .gid = caller->gid,
					      .mode = record->name.level == ESC_ENV ? 0700 : 0755 };
	inherit(record, with_defaults);
	esc_transaction_store(transaction, record);
	if (name.level > ESC_ROOT) /* so that it is not deleted as empty meanwhile */
		esc_transaction_store(transaction, parent);
	return service->backend->ops->init_record(service, record, transaction->arena, err);
}

void esc_transaction_add_revision(struct esc_transaction *transaction, struct esc_record *record,
				  struct esc_revision_info saved, struct esc_str text) {
	saved.revision = ++record->latest;
	record->modified = transaction->stamp.time;
	esc_transaction_store(transaction, record);
	esc_transaction_add(transaction, (struct esc_action){ .kind = ESC_DO_REVISION,
							      .record = record,
							      .saved = saved,
							      .text = text });
}

void esc_transaction_set_tag(struct esc_transaction *transaction, struct esc_record *record,
			     struct esc_tag tag) {
	size_t at = 0;
	while (at < record->tag_count && !esc_str_eq(record->tags[at].name, tag.name))
		at++;
	if (at < record->tag_count)
		record->tags[at] = tag;
	else
		ESC_APPEND(transaction->arena, record->tags, record->tag_count, tag);
	record->modified = transaction->stamp.time;
	esc_transaction_store(transaction, record);
	esc_transaction_add(
		transaction,
		(struct esc_action){ .kind = ESC_DO_TAG, .record = record, .tag = tag });
}

int esc_transaction_text(struct esc_transaction *transaction, const struct esc_record *record,
			 uint32_t revision, struct esc_str *ret, struct esc_err *err) {
	struct esc_text_read *last = &transaction->last_read;
	if (!last->text.ptr || last->revision != revision || !esc_id_eq(&last->id, &record->id)) {
		struct esc_str text;
		int rc = ESC_REPO_CALL(transaction->service, definition, record, revision,
				       transaction->arena, &text, err);
		if (rc != 0)
			return rc;
		*last = (struct esc_text_read){ .id = record->id,
						.revision = revision,
						.text = text };
	}
	*ret = last->text;
	return 0;
}

int esc_transaction_replaced_text(struct esc_transaction *transaction,
				  const struct esc_record *record, struct esc_str *ret,
				  struct esc_err *err) {
	struct esc_history history = { 0 };
	int rc = esc_transaction_text(transaction, record, record->latest, ret, err);
	if (rc != -EIO ||
	    ESC_REPO_CALL(transaction->service, history, record, record->latest, transaction->arena,
			  &history, &(struct esc_err){ 0 }) != 0 ||
	    !history.count || !history.items->is_lost)
		return rc;
	esc_err_clear(err);
	*ret = ESC_STR("");
	return 0;
}

int esc_transaction_cipher(struct esc_transaction *transaction, const struct esc_record *record,
			   const struct esc_cipher **ret, struct esc_err *err) {
	return ESC_REPO_CALL(transaction->service, cipher, record, transaction->arena, ret, err);
}
