/* The handlers of FUSE requests. They run on several threads at once, and each may run more than
 * once for one request: see request/requests.h. Each replies, or defers, before it returns. */
#pragma once

#include <fcntl.h>

#include "core/service/access/access.h"
#include "fs/cache/cache.h"
#include "fs/request/requests.h"

extern const struct fuse_lowlevel_ops esc_fuse_ops;

/* Call it between mounting and the first request. */
void esc_fuse_prepare(struct fuse_session *session);

/* Whatever went wrong in the service, a reader is told EIO: the reason is in .esc/errors or the
 * log. */
static inline int esc_errno_for_reader(int rc) {
	return rc == 0 || rc == -EACCES || esc_request_must_wait(rc) ? rc : -EIO;
}

/* Returns 0 once the opens so far are in the audit log. Otherwise it gives -EIO, or defers. */
int esc_flush_audit_log(struct esc_fs *fs);

/* lookup.c */
void esc_fuse_lookup(fuse_req_t req, fuse_ino_t parent, const char *name);
void esc_fuse_forget(fuse_req_t req, fuse_ino_t id, uint64_t lookups);
void esc_fuse_getattr(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info);
/* Replies with the attributes in the table, without asking the service. */
void esc_reply_attributes(fuse_req_t req, fuse_ino_t id);
void esc_fuse_readlink(fuse_req_t req, fuse_ino_t id);

/* open.c */
void esc_fuse_open(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info);
void esc_fuse_opendir(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info);

static inline bool esc_opens_for_writing(const struct fuse_file_info *info) {
	return (info->flags & O_ACCMODE) != O_RDONLY || info->flags & O_TRUNC;
}

/* create.c */
void esc_open_write_buffer(fuse_req_t req, struct esc_inode *inode, struct fuse_file_info *info);
void esc_fuse_create(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode,
		     struct fuse_file_info *info);

/* write.c */
void esc_fuse_write(fuse_req_t req, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
		    struct fuse_file_info *info);
/* `info` may be NULL. */
int esc_truncate_write_buffer(struct esc_fs *fs, fuse_ino_t id, const struct fuse_file_info *info,
			      off_t size);
void esc_fuse_flush(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info);
void esc_fuse_fsync(fuse_req_t req, fuse_ino_t id, int data_only, struct fuse_file_info *info);
void esc_fuse_release(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info);

/* dirops.c */
void esc_fuse_mkdir(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode);
void esc_fuse_rmdir(fuse_req_t req, fuse_ino_t parent, const char *name);
void esc_fuse_unlink(fuse_req_t req, fuse_ino_t parent, const char *name);
void esc_fuse_rename(fuse_req_t req, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
		     const char *new_name, unsigned flags);

/* read.c */
/* -ESTALE if the file no longer has the size of the bytes that this handle reads. */
int esc_check_handle_size(struct esc_fs *fs, const struct fuse_file_info *info);
void esc_fuse_read(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset,
		   struct fuse_file_info *info);
void esc_fuse_readdir(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset,
		      struct fuse_file_info *info);

/* permissions.c */
struct esc_shown_policy {
	struct esc_policy policy;
	bool has_defaults;
	struct esc_policy defaults;
};

int esc_read_policy(struct esc_fs *fs, fuse_ino_t id, struct esc_shown_policy *ret);
int esc_change_access(fuse_req_t req, fuse_ino_t id, const struct esc_access_edit *edit);
void esc_fuse_setattr(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int fields,
		      struct fuse_file_info *info);

/* xattr.c */
void esc_fuse_getxattr(fuse_req_t req, fuse_ino_t id, const char *name, size_t size);
void esc_fuse_listxattr(fuse_req_t req, fuse_ino_t id, size_t size);
void esc_fuse_setxattr(fuse_req_t req, fuse_ino_t id, const char *name, const char *value,
		       size_t size, int flags);
void esc_fuse_removexattr(fuse_req_t req, fuse_ino_t id, const char *name);
