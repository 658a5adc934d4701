#include "core/service/access/acl.h"

enum {
	ABSENT = -1
};

/* An ACL while it is being changed, when it need not be valid. */
struct working_acl {
	int base[ESC_ACL_NAMED];
	struct esc_policy *named; /* only its entries count */
	bool is_touched, has_given_mask;
};

static struct working_acl working_acl_of(struct esc_policy *policy, bool exists) {
	if (!exists) {
		*policy = (struct esc_policy){ 0 };
		return (struct working_acl){ .base = { ABSENT, ABSENT, ABSENT, ABSENT },
					     .named = policy };
	}
	int middle = policy->mode >> 3 & 7;
	return (struct working_acl){
		.base = { policy->mode >> 6, policy->has_acl ? policy->group_rights : middle,
			  policy->mode & 7, policy->has_acl ? middle : ABSENT },
		.named = policy
	};
}

static bool is_empty(const struct working_acl *working_acl) {
	for (size_t i = 0; i < ESC_COUNT(working_acl->base); i++)
		if (working_acl->base[i] != ABSENT)
			return false;
	return !working_acl->named->count;
}

static uint64_t rank(const struct esc_acl_entry *entry) {
	return (uint64_t)entry->is_group << 32 | entry->id;
}

static int change_named(struct esc_policy *policy, const struct esc_acl_step *step,
			struct esc_err *err) {
	struct esc_acl_entry *at = policy->entries, *end = at + policy->count;
	while (at < end && rank(at) < rank(&step->entry))
		at++;
	if (at < end && rank(at) == rank(&step->entry)) {
		memmove(at, at + 1, (size_t)(--end - at) * sizeof(*at));
		policy->count--;
	}
	if (step->action == ESC_ACL_REMOVE)
		return 0;
	if (policy->count == ESC_ACL_ENTRIES_MAX)
		return esc_fail(err, -E2BIG,
				"an ACL may name %d users and groups; share with a group instead",
				ESC_ACL_ENTRIES_MAX);
	memmove(at + 1, at, (size_t)(end - at) * sizeof(*at));
	*at = step->entry;
	policy->count++;
	return 0;
}

static int take_step(struct working_acl *working_acl, const struct esc_acl_step *step,
		     struct esc_err *err) {
	if (step->action == ESC_ACL_STRIP && step->is_default) {
		*working_acl = working_acl_of(working_acl->named, false);
	} else if (step->action == ESC_ACL_STRIP) {
		if (working_acl->base[ESC_ACL_MASK] != ABSENT &&
		    working_acl->base[ESC_ACL_OWNING_GROUP] != ABSENT)
			working_acl->base[ESC_ACL_OWNING_GROUP] &= working_acl->base[ESC_ACL_MASK];
		working_acl->base[ESC_ACL_MASK] = ABSENT;
		working_acl->named->count = 0;
	} else if (step->tag != ESC_ACL_NAMED) {
		working_acl->base[step->tag] =
			step->action == ESC_ACL_SET ? step->entry.rights : ABSENT;
		working_acl->has_given_mask |= step->tag == ESC_ACL_MASK;
	}
	working_acl->is_touched = true;
	return step->action != ESC_ACL_STRIP && step->tag == ESC_ACL_NAMED
		       ? change_named(working_acl->named, step, err)
		       : 0;
}

/* Recomputes the mask so that every entry has its full effect, unless the edit sets or keeps it. */
static void settle_mask(struct working_acl *working_acl, bool keep) {
	int *mask = &working_acl->base[ESC_ACL_MASK];
	bool is_needed = *mask != ABSENT || working_acl->named->count;
	if (!working_acl->is_touched || working_acl->has_given_mask || !is_needed ||
	    (keep && *mask != ABSENT))
		return;
	*mask = working_acl->base[ESC_ACL_OWNING_GROUP];
	for (size_t i = 0; !keep && i < working_acl->named->count; i++)
		*mask |= working_acl->named->entries[i].rights;
}

static int finish(struct working_acl *working_acl, bool keep_mask, struct esc_err *err) {
	const int *base = working_acl->base;
	struct esc_policy *policy = working_acl->named;
	if (base[ESC_ACL_OWNER] == ABSENT || base[ESC_ACL_OWNING_GROUP] == ABSENT ||
	    base[ESC_ACL_OTHER] == ABSENT)
		return esc_fail(err, -EINVAL,
				"the entries u::, g:: and o:: cannot be removed; set their rights "
				"to --- instead");
	settle_mask(working_acl, keep_mask);
	policy->has_acl = base[ESC_ACL_MASK] != ABSENT;
	if (policy->count && !policy->has_acl)
		return esc_fail(
			err, -EINVAL,
			"an ACL that names users or groups needs its mask; -b removes them all");
	policy->group_rights = policy->has_acl ? base[ESC_ACL_OWNING_GROUP] : 0;
	policy->mode = base[ESC_ACL_OWNER] << 6 |
		       base[policy->has_acl ? ESC_ACL_MASK : ESC_ACL_OWNING_GROUP] << 3 |
		       base[ESC_ACL_OTHER];
	return 0;
}

int esc_acl_edit_apply(const struct esc_acl_edit *edit, struct esc_acls *acls,
		       struct esc_err *err) {
	struct working_acl access = working_acl_of(&acls->access, true),
			   defaults = working_acl_of(&acls->defaults, acls->has_defaults);
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < edit->count; i++)
		rc = take_step(edit->steps[i].is_default ? &defaults : &access, &edit->steps[i],
			       err);
	if (rc == 0)
		rc = finish(&access, edit->keep_mask, err);
	acls->has_defaults = !is_empty(&defaults);
	if (rc < 0 || !acls->has_defaults)
		return rc;
	for (size_t i = 0; i < ESC_ACL_MASK; i++)
		if (defaults.base[i] == ABSENT)
			defaults.base[i] = access.base[i];
	return finish(&defaults, edit->keep_mask, err);
}
