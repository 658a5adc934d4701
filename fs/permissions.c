/* Attributes that can be set: chmod, chown, getfacl and setfacl. */
#include <linux/xattr.h>
#include <stdio.h>
#include <unistd.h>

#include "core/service/access.h"
#include "fs/acl.h"
#include "fs/change.h"
#include "fs/mountpoint.h"
#include "fs/push.h"

struct shown {
	struct esc_policy policy;
	bool has_defaults;
	struct esc_policy defaults;
};

static int read_policy(struct esc_fs *fs, fuse_ino_t id, struct shown *ret) {
	ESC_SIGHTING(sighting) = { fs, esc_request_patience(), esc_fs_entry(fs, id) };
	int rc = esc_sight(&sighting);
	if (rc < 0)
		return rc;
	ESC_LOCKED(&fs->table.mutex);
	const struct esc_rule *rule = esc_entry_rule(&fs->table, sighting.entry);
	esc_inode_policy(fs, esc_inode_by_id(&fs->table, id), &ret->policy);
	ret->has_defaults = rule->has_defaults && esc_entry_is_holder(&fs->table, sighting.entry);
	ret->defaults = rule->defaults;
	return 0;
}

/* What lies inside an environment follows it. Asking for what is so already is fine, so that
 * `chmod -R g+rX` and `setfacl -R` end well. */
static int confirm_unchanged(struct esc_fs *fs, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct shown before;
	int rc = read_policy(fs, id, &before);
	if (rc < 0)
		return rc;
	struct esc_policy after = before.policy;
	esc_access_apply(edit, &after);
	return esc_policy_eq(&before.policy, &after) && !edit->defaults ? 0 : -EPERM;
}

/* Editors copy the owner, the mode, the ACL and the times of a file to its successor. That is
 * accepted, and changes nothing. */
static bool is_written_by_editors(const struct esc_fs *fs, fuse_ino_t id) {
	enum esc_role role = esc_fs_entry(fs, id)->role;
	return esc_inode_by_id(&fs->table, id)->draft || role == ESC_DEFINITION || role == ESC_TAG;
}

static int change_access(fuse_req_t req, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *entry = esc_fs_entry(fs, id);
	if (is_written_by_editors(fs, id))
		return 0;
	if (!esc_entry_is_holder(&fs->table, entry) || id == FUSE_ROOT_ID)
		return confirm_unchanged(fs, id, edit);
	ESC_FS_CHANGE(change);
	struct esc_name name = { 0 };
	int rc = esc_fs_change_begin(&change, req, entry, NULL);
	if (rc == 0)
		rc = esc_name_extend(&name, change.tree.path, &change.err);
	if (rc == 0)
		rc = esc_access_change(fs->service, change.tree.caller, &name, edit, &change.err);
	return rc == 0 ? esc_push_policy(fs, entry) : esc_fs_change_result(&change, rc);
}

/* By path, it is a change like any other; a descriptor was allowed when it was opened. */
static int change_size(fuse_req_t req, fuse_ino_t id, const struct fuse_file_info *info,
		       off_t size) {
	ESC_FS_CHANGE(change);
	int rc = info ? 0
		      : esc_fs_change_begin(&change, req, esc_fs_entry(esc_fs_of(req), id), NULL);
	return rc < 0 ? rc : esc_truncate_draft(esc_fs_of(req), id, info, size);
}

void esc_op_setattr(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int fields,
		    struct fuse_file_info *info) {
	struct esc_access_edit edit = {
		.uid = fields & FUSE_SET_ATTR_UID ? &wanted->st_uid : NULL,
		.gid = fields & FUSE_SET_ATTR_GID ? &wanted->st_gid : NULL,
		.mode = fields & FUSE_SET_ATTR_MODE ? &wanted->st_mode : NULL,
	};
	int rc;
	if (is_written_by_editors(esc_fs_of(req), id))
		rc = fields & FUSE_SET_ATTR_SIZE ? change_size(req, id, info, wanted->st_size) : 0;
	else if (fields & (FUSE_SET_ATTR_SIZE | FUSE_SET_ATTR_ATIME | FUSE_SET_ATTR_MTIME))
		rc = -EROFS;
	else if (edit.mode && *edit.mode & (S_ISUID | S_ISGID | S_ISVTX))
		rc = -EOPNOTSUPP;
	else
		rc = change_access(req, id, &edit);
	if (rc < 0)
		esc_reply_status(req, rc);
	else
		esc_reply_attributes(req, id);
}

enum acl {
	NO_ACL,
	ACCESS_ACL,
	DEFAULT_ACL
};

static enum acl acl_named(const char *name) {
	if (strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS) == 0)
		return ACCESS_ACL;
	return strcmp(name, XATTR_NAME_POSIX_ACL_DEFAULT) == 0 ? DEFAULT_ACL : NO_ACL;
}

static void reply_xattr(fuse_req_t req, const char *value, size_t len, size_t room) {
	if (room == 0)
		fuse_reply_xattr(req, len);
	else if (room < len)
		fuse_reply_err(req, ERANGE);
	else
		fuse_reply_buf(req, value, len);
}

void esc_op_getxattr(fuse_req_t req, fuse_ino_t id, const char *name, size_t size) {
	char value[ESC_ACL_BYTES_MAX];
	/* To a caller outside the pid namespace, the number would mean another process. */
	if (id == FUSE_ROOT_ID && fuse_req_ctx(req)->pid && strcmp(name, ESC_PID_XATTR) == 0) {
		reply_xattr(req, value, (size_t)snprintf(value, sizeof(value), "%d", getpid()),
			    size);
		return;
	}
	struct shown shown;
	enum acl acl = acl_named(name);
	int rc = acl == NO_ACL ? -ENODATA : read_policy(esc_fs_of(req), id, &shown);
	if (rc == 0 && (acl == ACCESS_ACL ? shown.policy.has_acl : shown.has_defaults))
		reply_xattr(
			req, value,
			esc_acl_encode(acl == ACCESS_ACL ? &shown.policy : &shown.defaults, value),
			size);
	else
		esc_reply_status(req, rc < 0 ? rc : -ENODATA);
}

void esc_op_listxattr(fuse_req_t req, fuse_ino_t id, size_t size) {
	struct shown shown;
	int rc = read_policy(esc_fs_of(req), id, &shown);
	if (rc != 0) {
		esc_reply_status(req, rc);
		return;
	}
	char names[sizeof(XATTR_NAME_POSIX_ACL_ACCESS) + sizeof(XATTR_NAME_POSIX_ACL_DEFAULT)],
		*end = names;
	if (shown.policy.has_acl)
		end = stpcpy(end, XATTR_NAME_POSIX_ACL_ACCESS) + 1;
	if (shown.has_defaults)
		end = stpcpy(end, XATTR_NAME_POSIX_ACL_DEFAULT) + 1;
	reply_xattr(req, names, (size_t)(end - names), size);
}

void esc_op_setxattr(fuse_req_t req, fuse_ino_t id, const char *name, const char *value,
		     size_t size, int flags) {
	(void)flags;
	enum acl acl = acl_named(name);
	struct esc_policy policy;
	struct esc_access_edit edit = { .acl = acl == ACCESS_ACL ? &policy : NULL,
					.defaults = acl == DEFAULT_ACL ? &policy : NULL };
	int rc = acl == NO_ACL ? -EOPNOTSUPP
			       : esc_acl_decode((struct esc_str){ value, size }, &policy);
	esc_reply_status(req, rc < 0 ? rc : change_access(req, id, &edit));
}

void esc_op_removexattr(fuse_req_t req, fuse_ino_t id, const char *name) {
	enum acl acl = acl_named(name);
	struct esc_access_edit edit = { .remove_acl = acl == ACCESS_ACL,
					.remove_defaults = acl == DEFAULT_ACL };
	esc_reply_status(req, acl == NO_ACL ? -ENODATA : change_access(req, id, &edit));
}
