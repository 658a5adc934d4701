/* Extended attributes: POSIX ACLs, and the user.escfs.* attributes of mount.h. */
#include <inttypes.h>
#include <linux/xattr.h>
#include <stdio.h>

#include "fs/cache/acl.h"
#include "fs/mount.h"
#include "fs/ops/ops.h"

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
		esc_reply_status(req, -ERANGE);
	else
		fuse_reply_buf(req, value, len);
}

static void reply_number(fuse_req_t req, int64_t number, size_t room) {
	char text[24];
	reply_xattr(req, text, (size_t)snprintf(text, sizeof(text), "%" PRId64, number), room);
}

static void reply_renewal(fuse_req_t req, fuse_ino_t id, size_t room) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .entry = esc_fs_entry(fs, id) };
	const struct esc_file *file = &resolution.file;
	int rc = esc_fs_resolve(&resolution);
	bool is_due = file->is_pending || resolution.outcome == ESC_UNRESOLVED;
	int64_t left = is_due ? 0 : file->renews - esc_clock_monotonic();
	if (rc == 0 && (is_due || file->renews))
		reply_number(req, left > 0 ? left / ESC_MILLISECOND + 1 : 0, room);
	else
		esc_reply_status(req, rc < 0 ? rc : -ENODATA);
}

void esc_fuse_getxattr(fuse_req_t req, fuse_ino_t id, const char *name, size_t size) {
	/* To a caller outside the pid namespace, the number would mean another process. */
	if (id == FUSE_ROOT_ID && fuse_req_ctx(req)->pid && strcmp(name, ESC_PID_XATTR) == 0) {
		reply_number(req, esc_fs_of(req)->shared->health.supervisor, size);
		return;
	}
	if (id == FUSE_ROOT_ID && strcmp(name, ESC_FLUSHED_XATTR) == 0) {
		int rc = esc_flush_audit_log(esc_fs_of(req));
		if (rc == 0)
			reply_xattr(req, "", 0, size);
		else
			esc_reply_status(req, rc);
		return;
	}
	if (strcmp(name, ESC_RENEWS_XATTR) == 0) {
		reply_renewal(req, id, size);
		return;
	}
	char value[ESC_ACL_BYTES_MAX];
	struct esc_shown_policy shown;
	enum acl acl = acl_named(name);
	int rc = acl == NO_ACL ? -ENODATA : esc_read_policy(esc_fs_of(req), id, &shown);
	if (rc == 0 && (acl == ACCESS_ACL ? shown.policy.has_acl : shown.has_defaults))
		reply_xattr(
			req, value,
			esc_acl_encode(acl == ACCESS_ACL ? &shown.policy : &shown.defaults, value),
			size);
	else
		esc_reply_status(req, rc < 0 ? rc : -ENODATA);
}

void esc_fuse_listxattr(fuse_req_t req, fuse_ino_t id, size_t size) {
	struct esc_shown_policy shown;
	int rc = esc_read_policy(esc_fs_of(req), id, &shown);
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

void esc_fuse_setxattr(fuse_req_t req, fuse_ino_t id, const char *name, const char *value,
		       size_t size, int flags) {
	(void)flags;
	enum acl acl = acl_named(name);
	struct esc_policy policy;
	struct esc_access_edit edit = { .acl = acl == ACCESS_ACL ? &policy : NULL,
					.defaults = acl == DEFAULT_ACL ? &policy : NULL };
	int rc = acl == NO_ACL ? -EOPNOTSUPP
			       : esc_acl_decode((struct esc_str){ value, size }, &policy);
	esc_reply_status(req, rc < 0 ? rc : esc_change_access(req, id, &edit));
}

void esc_fuse_removexattr(fuse_req_t req, fuse_ino_t id, const char *name) {
	enum acl acl = acl_named(name);
	struct esc_access_edit edit = { .remove_acl = acl == ACCESS_ACL,
					.remove_defaults = acl == DEFAULT_ACL };
	esc_reply_status(req, acl == NO_ACL ? -ENODATA : esc_change_access(req, id, &edit));
}
