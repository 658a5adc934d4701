#include "core/model/policy.h"

enum {
	OWNER_SHIFT = 6,
	GROUP_SHIFT = 3,
	CLASS_BITS = 7
};

static unsigned owner_bits(const struct esc_policy *policy) {
	return policy->mode >> OWNER_SHIFT & CLASS_BITS;
}

static unsigned group_bits(const struct esc_policy *policy) {
	return policy->mode >> GROUP_SHIFT & CLASS_BITS;
}

static unsigned other_bits(const struct esc_policy *policy) {
	return policy->mode & CLASS_BITS;
}

static bool covers(unsigned held, enum esc_rights wanted) {
	return (held & wanted) == wanted;
}

/* Linux does not read an ACL whose mask is empty. */
static size_t effective_entry_count(const struct esc_policy *policy) {
	return group_bits(policy) ? policy->count : 0;
}

static unsigned owning_group_rights(const struct esc_policy *policy) {
	return group_bits(policy) & (policy->has_acl ? policy->group_rights : CLASS_BITS);
}

static const struct esc_acl_entry *named_user(const struct esc_policy *policy, uid_t uid) {
	for (size_t i = 0; i < effective_entry_count(policy); i++)
		if (!policy->entries[i].is_group && policy->entries[i].id == uid)
			return &policy->entries[i];
	return NULL;
}

bool esc_policy_eq(const struct esc_policy *a, const struct esc_policy *b) {
	bool same = a->uid == b->uid && a->gid == b->gid && a->mode == b->mode &&
		    a->has_acl == b->has_acl && a->group_rights == b->group_rights &&
		    a->count == b->count;
	for (size_t i = 0; same && i < a->count; i++)
		same = a->entries[i].id == b->entries[i].id &&
		       a->entries[i].is_group == b->entries[i].is_group &&
		       a->entries[i].rights == b->entries[i].rights;
	return same;
}

bool esc_caller_in_group(const struct esc_caller *caller, gid_t gid) {
	for (size_t i = 0; i < caller->group_count; i++)
		if (caller->groups[i] == gid)
			return true;
	return caller->gid == gid;
}

bool esc_policy_is_admin(const struct esc_policy *policy, const struct esc_caller *caller) {
	return caller->uid == 0 || caller->uid == policy->uid;
}

static bool allows(const struct esc_policy *policy, const struct esc_caller *caller,
		   enum esc_rights rights, bool others_count) {
	if (caller->uid == 0)
		return true;
	if (caller->uid == policy->uid)
		return covers(owner_bits(policy), rights);
	const struct esc_acl_entry *user = named_user(policy, caller->uid);
	if (user)
		return covers(user->rights & group_bits(policy), rights);

	bool member = esc_caller_in_group(caller, policy->gid);
	if (member && covers(owning_group_rights(policy), rights))
		return true;
	for (size_t i = 0; i < effective_entry_count(policy); i++) {
		const struct esc_acl_entry *entry = &policy->entries[i];
		if (!entry->is_group || !esc_caller_in_group(caller, entry->id))
			continue;
		if (covers(entry->rights & group_bits(policy), rights))
			return true;
		member = true;
	}
	return !member && others_count && covers(other_bits(policy), rights);
}

bool esc_policy_allows(const struct esc_policy *policy, const struct esc_caller *caller,
		       enum esc_rights rights) {
	const struct esc_bearer *bearer = caller->bearer;
	if (!bearer)
		return allows(policy, caller, rights, true);
	struct esc_caller rest = { .uid = caller->uid,
				   .gid = (gid_t)-1,
				   .groups = bearer->withheld,
				   .group_count = bearer->withheld_count };
	return allows(policy, caller, rights, allows(policy, &rest, rights, true));
}

static bool group_matters(const struct esc_policy *policy, const struct esc_caller *caller,
			  gid_t gid, enum esc_rights rights) {
	struct esc_caller outside = { .uid = caller->uid, .gid = caller->gid };
	struct esc_caller inside = {
		.uid = caller->uid, .gid = caller->gid, .groups = &gid, .group_count = 1
	};
	return esc_policy_allows(policy, &inside, rights) !=
	       esc_policy_allows(policy, &outside, rights);
}

/* One group is enough to grant or to deny, so trying each alone finds any difference. */
bool esc_policy_needs_groups(const struct esc_policy *policy, const struct esc_caller *caller,
			     enum esc_rights rights) {
	for (size_t i = 0; i < policy->count; i++)
		if (policy->entries[i].is_group &&
		    group_matters(policy, caller, policy->entries[i].id, rights))
			return true;
	return group_matters(policy, caller, policy->gid, rights);
}

static uint8_t derive(unsigned held, enum esc_rights opening, enum esc_rights saving) {
	if (covers(held, ESC_MAY_SAVE))
		return saving;
	return covers(held, ESC_MAY_OPEN) ? opening : 0;
}

void esc_policy_derive(const struct esc_policy *policy, enum esc_rights opening,
		       enum esc_rights saving, struct esc_policy *ret) {
	unsigned mask = group_bits(policy);
	unsigned group = derive(mask, opening, saving),
		 other = derive(other_bits(policy), opening, saving);
	/* An entry that denies someone a public environment takes effect only if the mask is not
	 * empty. */
	if (effective_entry_count(policy) && other)
		group |= opening;

	*ret = *policy;
	ret->mode = derive(owner_bits(policy), opening, saving) << OWNER_SHIFT |
		    group << GROUP_SHIFT | other;
	ret->group_rights = derive(policy->group_rights & mask, opening, saving);
	for (size_t i = 0; i < policy->count; i++)
		ret->entries[i].rights = derive(policy->entries[i].rights & mask, opening, saving);
}

void esc_policy_inherit(struct esc_policy *policy, const struct esc_policy *defaults) {
	if (!defaults->count)
		return;
	policy->has_acl = true;
	policy->group_rights = group_bits(policy);
	for (; policy->count < defaults->count; policy->count++) {
		struct esc_acl_entry entry = defaults->entries[policy->count];
		entry.rights &= group_bits(defaults);
		policy->entries[policy->count] = entry;
		policy->mode |= entry.rights << GROUP_SHIFT;
	}
}
