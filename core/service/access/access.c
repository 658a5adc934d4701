#include "core/service/access/access.h"

#include "core/service/access/foreign_owner.h"
#include "core/service/txn/transaction.h"

void esc_access_apply(const struct esc_access_edit *edit, struct esc_policy *policy) {
	uid_t uid = edit->uid ? *edit->uid : policy->uid;
	gid_t gid = edit->gid ? *edit->gid : policy->gid;
	if (edit->acl)
		*policy = *edit->acl;
	/* The mask must not turn into rights that the owning group never had. */
	if (edit->remove_acl && policy->has_acl)
		*policy = (struct esc_policy){ .mode = policy->mode &
						       (0707 | policy->group_rights << 3) };
	if (edit->mode)
		policy->mode = *edit->mode & 0777;
	policy->uid = uid;
	policy->gid = gid;
}

static void describe_entries(struct esc_buf *text, const char *prefix,
			     const struct esc_policy *policy) {
	for (size_t i = 0; i < policy->count; i++) {
		const struct esc_acl_entry *entry = &policy->entries[i];
		esc_buf_printf(text, " %s%c:%u:%o", prefix, entry->is_group ? 'g' : 'u', entry->id,
			       entry->rights);
	}
}

static struct esc_str describe(const struct esc_record *record, struct esc_arena *arena) {
	const struct esc_policy *policy = &record->policy;
	ESC_BUF(text);
	esc_buf_printf(&text, "%u:%u %04o", policy->uid, policy->gid, policy->mode);
	if (policy->has_acl)
		esc_buf_printf(&text, " g::%o", policy->group_rights);
	describe_entries(&text, "", policy);
	if (record->has_defaults)
		describe_entries(&text, "d:", &record->defaults);
	return esc_buf_keep(&text, arena);
}

/* Returns whether that changed anything. */
static bool apply_defaults(const struct esc_access_edit *edit, struct esc_record *record) {
	bool had = record->has_defaults;
	if (edit->remove_defaults)
		record->has_defaults = false;
	if (!edit->defaults)
		return had != record->has_defaults;
	struct esc_policy defaults = *edit->defaults;
	defaults.uid = defaults.gid = 0;
	bool changed = !had || !esc_policy_eq(&defaults, &record->defaults);
	record->has_defaults = true;
	record->defaults = defaults;
	return changed;
}

struct revising {
	esc_access_editor *editor;
	void *context;
};

static int plan_change(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct revising *revising = context;
	const struct esc_caller *caller = transaction->caller;
	struct esc_record *record = transaction->record;
	struct esc_access_edit edit = { 0 };
	int rc = esc_authz_admin(record, caller, err);
	if (rc == 0)
		rc = revising->editor(revising->context, record, &edit, err);
	if (rc < 0)
		return rc;
	if (edit.defaults && record->name.level == ESC_ENV)
		return esc_fail(err, -ENOTSUP,
				"an environment has no default ACL; set one on its project");
	struct esc_policy policy = record->policy;
	esc_access_apply(&edit, &policy);
	/* Naming the owner of a project vouches for that user, even one who has it already. */
	bool is_gift = edit.uid && caller->uid == 0 && record->name.level == ESC_PROJECT;
	if (!apply_defaults(&edit, record) && esc_policy_eq(&policy, &record->policy) && !is_gift)
		return 0;
	if (record->name.level == ESC_ROOT)
		return esc_fail(err, -EPERM, "the top of the store has no policy to change");
	if (caller->uid != 0 && policy.uid != record->policy.uid)
		return esc_fail(err, -EPERM, "only root may give %s to another user",
				record->name.text);
	if (caller->uid != 0 && policy.gid != record->policy.gid &&
	    !esc_caller_in_group(caller, policy.gid))
		return esc_fail(err, -EPERM, "user %u is not in group %u", caller->uid, policy.gid);

	record->policy = policy;
	esc_transaction_record(
		transaction, record,
		(struct esc_event){ .detail = describe(record, transaction->arena) });
	return is_gift ? esc_foreign_note_gift(transaction, err) : 0;
}

int esc_access_revise(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, esc_access_editor *editor, void *context,
		      struct esc_err *err) {
	return esc_transact(service, caller, name, "access", plan_change,
			    &(struct revising){ editor, context }, err);
}

static int give_edit(void *edit, const struct esc_record *record, struct esc_access_edit *ret,
		     struct esc_err *err) {
	(void)record, (void)err;
	*ret = *(const struct esc_access_edit *)edit;
	return 0;
}

int esc_access_change(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_access_edit *edit,
		      struct esc_err *err) {
	return esc_access_revise(service, caller, name, give_edit, (void *)edit, err);
}
