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
		policy->mode = (*edit->mode | (policy->mode & edit->kept_mode)) & 0777;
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
	return esc_buf_to_arena(&text, arena);
}

/* Returns whether the default ACL changed. */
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

static int plan_change(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_access_args *args = context;
	const struct esc_caller *caller = transaction->caller;
	struct esc_record *record = transaction->record;
	struct esc_access_edit edit = args->edit;
	struct esc_acls acls = { .access = record->policy,
				 .defaults = record->defaults,
				 .has_defaults = record->has_defaults };
	int rc = esc_authz_admin(record, caller, err);
	if (rc == 0 && args->acl.count) {
		rc = esc_acl_edit_apply(&args->acl, &acls, err);
		edit.acl = &acls.access;
		edit.defaults = acls.has_defaults ? &acls.defaults : NULL;
		edit.remove_defaults = !acls.has_defaults;
	}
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
	return is_gift ? esc_foreign_record_gift(transaction, err) : 0;
}

static void code_mode(struct esc_codec *codec, const char *key, mode_t *mode) {
	ESC_CODEC_SET(codec, *mode, esc_code_number(codec, key, *mode & 0777, 0777));
}

static void code_step(struct esc_codec *outer, const char *key, struct esc_acl_step *step) {
	static const char *const actions[] = { "set", "remove", "strip", NULL };
	static const char *const tags[] = {
		"owner", "owning-group", "other", "mask", "named", NULL
	};
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_CHOICE(&codec, "action", step->action, actions);
	esc_code_flag(&codec, "default", &step->is_default);
	ESC_CODE_CHOICE(&codec, "tag", step->tag, tags);
	if (step->tag == ESC_ACL_NAMED)
		esc_code_acl_entry(&codec, "entry", &step->entry);
	else
		ESC_CODE_NUMBER(&codec, "rights", step->entry.rights, ESC_MAY_SAVE);
}

static void code_args(struct esc_codec *codec, struct esc_access_args *args) {
	struct esc_access_edit *edit = &args->edit;
	esc_code_target(codec, &args->name);
	ESC_CODE_LIST(codec, "steps", args->acl.steps, args->acl.count, code_step);
	esc_code_flag(codec, "keep_mask", &args->acl.keep_mask);
	ESC_CODE_OPTIONAL(codec, "user", edit->uid, esc_code_user);
	ESC_CODE_OPTIONAL(codec, "group", edit->gid, esc_code_group);
	ESC_CODE_OPTIONAL(codec, "mode", edit->mode, code_mode);
	code_mode(codec, "kept_mode", &edit->kept_mode);
	ESC_CODE_OPTIONAL(codec, "permissions", edit->acl, esc_code_permissions);
	esc_code_flag(codec, "remove_acl", &edit->remove_acl);
	ESC_CODE_OPTIONAL(codec, "defaults", edit->defaults, esc_code_permissions);
	esc_code_flag(codec, "remove_defaults", &edit->remove_defaults);
}

ESC_DEFINE_TRANSACTION(esc_change_access_op, "change-access", ESC_OP_ON_NAME, "access", plan_change,
		       code_args);
