/* Changing who may use an org, a project or an environment. */
#pragma once

#include "core/service/access/acl.h"
#include "core/service/txn/op.h"

/* What is NULL, or false, stays as it is. */
struct esc_access_edit {
	const uid_t *uid;
	const gid_t *gid;
	const mode_t *mode;           /* with an ACL, the group bits set its mask */
	mode_t kept_mode;             /* the bits of the present mode that are added to `mode` */
	const struct esc_policy *acl; /* its mode and its ACL, if it has one */
	bool remove_acl;
	const struct esc_policy *defaults; /* the default ACL of an org or a project */
	bool remove_defaults;
};

struct esc_access_args {
	struct esc_name name;
	/* These steps are applied first. If there are any, they replace `edit.acl` and
	 * `edit.defaults`. */
	struct esc_acl_edit acl;
	struct esc_access_edit edit;
};

/* The rules are those of a file: only the admin may change access, only root may change the owner,
 * and the group must be one of the caller's. */
ESC_DECLARE_OP(esc_change_access_op, struct esc_access_args, struct esc_none);
void esc_access_apply(const struct esc_access_edit *edit, struct esc_policy *policy);

/* The orgs whose projects the caller could list, in order. */
ESC_DECLARE_OP(esc_orgs_op, struct esc_none, struct esc_names);
