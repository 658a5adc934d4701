/* Changing who may use an org, a project or an environment. */
#pragma once

#include "core/service/service.h"

/* What is NULL, or false, stays as it is. */
struct esc_access_edit {
	const uid_t *uid;
	const gid_t *gid;
	const mode_t *mode;           /* with an ACL, the group bits set its mask */
	const struct esc_policy *acl; /* its mode and its ACL, if it has one */
	bool remove_acl;
};

/* As on any file: only the admin may, only root gives it away, and only to a group of one's own. */
int esc_access_change(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_access_edit *edit,
		      struct esc_err *err);
void esc_access_apply(const struct esc_access_edit *edit, struct esc_policy *policy);
