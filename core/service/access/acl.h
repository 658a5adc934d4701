/* The effects of setfacl on an ACL and a default ACL. The functions keep no state. */
#pragma once

#include "core/base/err.h"
#include "core/model/policy.h"

/* The entries that name no one come first. */
enum esc_acl_tag {
	ESC_ACL_OWNER,
	ESC_ACL_OWNING_GROUP,
	ESC_ACL_OTHER,
	ESC_ACL_MASK,
	ESC_ACL_NAMED,
};

struct esc_acl_step {
	enum esc_acl_action {
		ESC_ACL_SET,
		ESC_ACL_REMOVE,
		ESC_ACL_STRIP /* the named entries and the mask or, of a default ACL, everything */
	} action;
	bool is_default;
	enum esc_acl_tag tag;
	struct esc_acl_entry entry;
};

struct esc_acl_edit {
	struct esc_acl_step *steps; /* in the order that they are taken */
	size_t count;
	bool keep_mask;
};

struct esc_acls {
	struct esc_policy access, defaults;
	bool has_defaults;
};

/* On failure the ACLs are left half changed. */
int esc_acl_edit_apply(const struct esc_acl_edit *edit, struct esc_acls *acls, struct esc_err *err);
