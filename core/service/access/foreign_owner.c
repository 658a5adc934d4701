#include "core/service/access/foreign_owner.h"

#include "core/lang/edit/update.h"
#include "core/model/user.h"
#include "core/service/access/grant.h"
#include "core/service/txn/transaction.h"

/* Sets a metadata item of the store. The value must last as long as the transaction's arena. */
static int set_item(struct esc_transaction *transaction, struct esc_str name, struct esc_str value,
		    struct esc_err *err) {
	struct esc_metadata_item item;
	int rc = esc_transaction_metadata(transaction, NULL, name, &item, err);
	item.value = value;
	if (rc == 0)
		esc_transaction_put_metadata(transaction, NULL, item);
	return rc;
}

/* The metadata item that records a gift. Its value is the name of the user who was given the
 * project. */
static struct esc_str gift_item_name(const struct esc_record *project, struct esc_arena *arena) {
	return esc_arena_printf(arena, "given/%s", ESC_ID_TEXT(&project->id));
}

int esc_foreign_record_gift(struct esc_transaction *transaction, struct esc_err *err) {
	const struct esc_record *project = transaction->record;
	struct esc_arena *arena = transaction->arena;
	struct esc_user_name owner = esc_account_export(ESC_USER, project->policy.uid);
	return set_item(transaction, gift_item_name(project, arena),
			esc_arena_copy(arena, esc_str_of(owner.text)), err);
}

static bool is_trusted(const struct esc_service *service, const struct esc_caller *caller,
		       uid_t uid) {
	return uid == caller->uid ||
	       esc_authz_owns_store(service, &(struct esc_caller){ .uid = uid, .gid = (gid_t)-1 });
}

int esc_foreign_project(struct esc_service *service, const struct esc_caller *caller,
			const struct esc_record *project, struct esc_err *err) {
	uid_t owner = project->policy.uid;
	if (is_trusted(service, caller, owner))
		return 0;
	const struct esc_name org = esc_name_ancestor(&project->name, ESC_ORG);
	ESC_HELD(held);
	int rc = esc_catalog_record(service, &org, ESC_BLOCKING, &held, err);
	if (rc != 0 || ((const struct esc_record *)held->content)->policy.uid == owner)
		return rc;
	ESC_ARENA(arena);
	struct esc_metadata_item metadata;
	rc = ESC_REPO_CALL(service, metadata, NULL, gift_item_name(project, &arena), &arena,
			   &metadata, err);
	return rc != 0 ? rc
		       : !metadata.version || !esc_str_is(metadata.value,
							  esc_account_export(ESC_USER, owner).text);
}

int esc_foreign_owner(const struct esc_foreign_save *save, struct esc_err *err) {
	uid_t owner = save->record->policy.uid;
	if (is_trusted(save->service, save->caller, owner))
		return 0;
	const struct esc_name name = esc_name_ancestor(&save->record->name, ESC_PROJECT);
	ESC_HELD(held);
	int rc = esc_catalog_record(save->service, &name, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *project = held->content;
	return project->policy.uid != owner
		       ? 1
		       : esc_foreign_project(save->service, save->caller, project, err);
}

static struct esc_str creator_item_name(const struct esc_record *record, uid_t uid,
					struct esc_arena *arena) {
	return esc_arena_printf(arena, "creator/%s/%u", ESC_ID_TEXT(&record->id), uid);
}

int esc_foreign_record_creator(struct esc_transaction *transaction, struct esc_err *err) {
	if (esc_authz_owns_store(transaction->service, transaction->caller))
		return 0;
	struct esc_str name = creator_item_name(transaction->record, transaction->caller->uid,
						transaction->arena);
	return set_item(transaction, name, esc_str_of(transaction->record->name.text), err);
}

/* 1 unless someone else is known to have made the environment, 0, or -errno. */
static int is_made_by_owner(const struct esc_foreign_save *save, struct esc_err *err) {
	const struct esc_record *record = save->record;
	ESC_ARENA(arena);
	if (!save->service->backend->has_local_authors) {
		struct esc_metadata_item metadata;
		int rc = ESC_REPO_CALL(save->service, metadata, NULL,
				       creator_item_name(record, record->policy.uid, &arena),
				       &arena, &metadata, err);
		return rc != 0 ? rc : metadata.version != 0;
	}
	struct esc_history history;
	int rc = ESC_REPO_CALL(save->service, history, record, 1, &arena, &history, err);
	if (rc != 0)
		return rc;
	/* A clone may have the first revision of the environment that it copies, which is older. */
	return !history.count || history.items->made.time != record->created ||
	       history.items->made.uid == record->policy.uid;
}

static int refuse(const struct esc_foreign_save *save, const char *consequence,
		  struct esc_err *err) {
	return esc_fail(err, -EPERM,
			"%s belongs to %s, who is not you and was not given its project%s; if "
			"that is right, %s --allow-foreign-owner",
			save->record->name.text, esc_user_phrase(save->record->policy.uid).text,
			consequence,
			save->allowance == ESC_FOREIGN_NO_FLAG ? "save it with escfs env edit"
							       : "pass");
}

int esc_foreign_check(const struct esc_foreign_save *save, struct esc_err *err) {
	int rc = save->allowance == ESC_FOREIGN_REFUSED ? esc_foreign_owner(save, err) : 0;
	return rc > 0 ? refuse(save, "", err) : rc;
}

int esc_foreign_check_text(const struct esc_foreign_save *save, struct esc_str stored,
			   const struct esc_document *document, struct esc_err *err) {
	if (save->allowance == ESC_FOREIGN_REFUSED || save->allowance == ESC_FOREIGN_ALLOWED)
		return esc_foreign_check(save, err);
	int rc = esc_foreign_owner(save, err);
	if (rc > 0)
		rc = esc_adds_secret(stored, document, err);
	if (rc > 0 && save->allowance == ESC_FOREIGN_NO_FLAG)
		rc = is_made_by_owner(save, err);
	return rc > 0 ? refuse(save, ", and would get the secrets", err) : rc;
}

int esc_foreign_check_import(const struct esc_foreign_save *save, const struct esc_record *imported,
			     struct esc_err *err) {
	int rc = save->allowance == ESC_FOREIGN_ALLOWED ? 0 : esc_foreign_owner(save, err);
	if (rc > 0)
		rc = esc_grant_shuts_out(save->service, imported, save->record->policy.uid, err);
	if (rc > 0)
		rc = is_made_by_owner(save, err);
	if (rc <= 0)
		return rc;
	ESC_ARENA(arena);
	struct esc_str consequence =
		esc_arena_printf(&arena, ", and would get the values of %s", imported->name.text);
	return refuse(save, consequence.ptr, err);
}
