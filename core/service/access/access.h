/* Changing who may use an org, a project or an environment. */
#pragma once

#include "core/service/runtime/service.h"

/* What is NULL, or false, stays as it is. */
struct esc_access_edit {
	const uid_t *uid;
	const gid_t *gid;
	const mode_t *mode;           /* with an ACL, the group bits set its mask */
	const struct esc_policy *acl; /* its mode and its ACL, if it has one */
	bool remove_acl;
	const struct esc_policy *defaults; /* the default ACL of an org or a project */
	bool remove_defaults;
};

/* As on any file: only the admin may, only root gives it away, and only to a group of one's own. */
int esc_access_change(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_access_edit *edit,
		      struct esc_err *err);
/* The same for an edit that depends on the record, which is made anew if someone else came first.
 */
typedef int esc_access_editor(void *context, const struct esc_record *record,
			      struct esc_access_edit *ret, struct esc_err *err);
int esc_access_revise(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, esc_access_editor *editor, void *context,
		      struct esc_err *err);
void esc_access_apply(const struct esc_access_edit *edit, struct esc_policy *policy);
