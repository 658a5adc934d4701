/* chmod, chown, getfacl and setfacl. */
#include <linux/xattr.h>
#include <stdio.h>
#include <unistd.h>

#include "core/service/access.h"
#include "fs/acl.h"
#include "fs/mountpoint.h"
#include "fs/ops.h"
#include "fs/push.h"

static int read_policy(struct esc_fs *fs, fuse_ino_t id, struct esc_policy *ret) {
	ESC_SIGHTING(sighting) = { fs, esc_request_patience(), esc_fs_entry(fs, id) };
	int rc = esc_sight(&sighting);
	if (rc < 0)
		return rc;
	ESC_LOCKED(&fs->table.mutex);
	esc_inode_policy(fs, esc_inode_by_id(&fs->table, id), ret);
	return 0;
}

/* What lies inside an environment follows it. Asking for what is so already is fine, so that
 * `chmod -R g+rX` and `setfacl -R` end well. */
static int confirm_unchanged(struct esc_fs *fs, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct esc_policy before;
	int rc = read_policy(fs, id, &before);
	if (rc < 0)
		return rc;
	struct esc_policy after = before;
	esc_access_apply(edit, &after);
	return esc_policy_eq(&before, &after) ? 0 : -EPERM;
}

static int change(fuse_req_t req, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *entry = esc_fs_entry(fs, id);
	if (!esc_entry_is_holder(&fs->table, entry) || id == FUSE_ROOT_ID)
		return confirm_unchanged(fs, id, edit);
	if (esc_request_patience() == ESC_NO_WAIT)
		return -EWOULDBLOCK;
	ESC_IDENTITY(identity, &fs->callers, req);
	if (!esc_identity_shares_pid_namespace(&identity))
		return -EPERM; /* a container's root is not the store's root */
	esc_identity_learn_groups(&identity);

	struct esc_err err = { 0 };
	struct esc_name name = { 0 };
	int rc = esc_name_extend(&name, esc_entry_path(entry), &err);
	if (rc == 0)
		rc = esc_access_change(fs->service, &identity.caller, &name, edit, &err);
	if (rc == 0)
		return esc_push_policy(fs, entry);
	if (rc == -EPERM || rc == -EACCES || rc == -ENOENT)
		return rc;
	fs->options->report(err.msg);
	return rc == -ENOSPC ? rc : -EIO;
}

void esc_op_setattr(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int fields,
		    struct fuse_file_info *info) {
	struct esc_access_edit edit = {
		.uid = fields & FUSE_SET_ATTR_UID ? &wanted->st_uid : NULL,
		.gid = fields & FUSE_SET_ATTR_GID ? &wanted->st_gid : NULL,
		.mode = fields & FUSE_SET_ATTR_MODE ? &wanted->st_mode : NULL,
	};
	int rc;
	if (fields & (FUSE_SET_ATTR_SIZE | FUSE_SET_ATTR_ATIME | FUSE_SET_ATTR_MTIME))
		rc = -EROFS;
	else if (edit.mode && *edit.mode & (S_ISUID | S_ISGID | S_ISVTX))
		rc = -EOPNOTSUPP;
	else
		rc = change(req, id, &edit);
	if (rc < 0)
		esc_reply_status(req, rc);
	else
		esc_op_getattr(req, id, info);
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
	struct esc_policy policy;
	int rc = strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS) == 0
			 ? read_policy(esc_fs_of(req), id, &policy)
			 : -ENODATA;
	if (rc < 0 || !policy.has_acl)
		esc_reply_status(req, rc < 0 ? rc : -ENODATA);
	else
		reply_xattr(req, value, esc_acl_encode(&policy, value), size);
}

void esc_op_listxattr(fuse_req_t req, fuse_ino_t id, size_t size) {
	struct esc_policy policy;
	int rc = read_policy(esc_fs_of(req), id, &policy);
	if (rc < 0)
		esc_reply_status(req, rc);
	else
		reply_xattr(req, XATTR_NAME_POSIX_ACL_ACCESS,
			    policy.has_acl ? sizeof(XATTR_NAME_POSIX_ACL_ACCESS) : 0, size);
}

void esc_op_setxattr(fuse_req_t req, fuse_ino_t id, const char *name, const char *value,
		     size_t size, int flags) {
	(void)flags;
	struct esc_policy acl;
	int rc = strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS) == 0
			 ? esc_acl_decode((struct esc_str){ value, size }, &acl)
			 : -EOPNOTSUPP;
	esc_reply_status(req,
			 rc < 0 ? rc : change(req, id, &(struct esc_access_edit){ .acl = &acl }));
}

void esc_op_removexattr(fuse_req_t req, fuse_ino_t id, const char *name) {
	if (strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS) == 0)
		esc_reply_status(req,
				 change(req, id, &(struct esc_access_edit){ .remove_acl = true }));
	else
		fuse_reply_err(req, strcmp(name, XATTR_NAME_POSIX_ACL_DEFAULT) == 0 ? 0 : ENODATA);
}
