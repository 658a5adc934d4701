#include "core/service/access.h"

#include "core/service/transaction.h"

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

static struct esc_str describe(const struct esc_policy *policy, struct esc_arena *arena) {
	ESC_BUF(text);
	esc_buf_printf(&text, "%u:%u %04o", policy->uid, policy->gid, policy->mode);
	if (policy->has_acl)
		esc_buf_printf(&text, " g::%o", policy->group_rights);
	for (size_t i = 0; i < policy->count; i++) {
		const struct esc_acl_entry *entry = &policy->entries[i];
		esc_buf_printf(&text, " %c:%u:%o", entry->is_group ? 'g' : 'u', entry->id,
			       entry->rights);
	}
	return esc_buf_keep(&text, arena);
}

static int plan_change(struct esc_transaction *transaction, void *edit, struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_record *record = transaction->record;
	int rc = esc_guard_admin(record, caller, err);
	if (rc < 0)
		return rc;
	struct esc_policy policy = record->policy;
	esc_access_apply(edit, &policy);
	if (esc_policy_eq(&policy, &record->policy))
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
	transaction->change.event.detail = describe(&policy, transaction->arena);
	/* Not esc_transaction_store(): no content has changed, so the time of change stays. */
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_STORE, record });
	return 0;
}

int esc_access_change(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_access_edit *edit,
		      struct esc_err *err) {
	return esc_transact(service, caller, name, "access", plan_change, (void *)edit, err);
}
