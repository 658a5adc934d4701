#include "fs/ops/ops.h"

#include <linux/fuse.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

static void init(void *context, struct fuse_conn_info *connection) {
	(void)context;
	connection->max_write = ESC_WRITE_BYTES_MAX;
	/* libfuse ends the session if the kernel lacks these. */
	connection->want |= FUSE_CAP_POSIX_ACL | FUSE_CAP_ATOMIC_O_TRUNC;
	connection->want &= ~(FUSE_CAP_SPLICE_READ | FUSE_CAP_SPLICE_WRITE | FUSE_CAP_SPLICE_MOVE);
}

#ifdef HAVE_FUSE_CUSTOM_IO
static void amend_init_reply(struct fuse_init_out *reply) {
	/* libfuse before 3.17 drops this flag. Without it, one slow LOOKUP holds up every other in
	 * its directory. */
	reply->flags |= FUSE_PARALLEL_DIROPS;
	/* libfuse limits reads to max_write by this flag. Without it they have the usual size. */
	reply->flags &= ~FUSE_MAX_PAGES;
}

/* The first reply is the one to INIT. */
static ssize_t write_reply(int fd, struct iovec *parts, int count, void *context) {
	struct esc_fs *fs = context;
	if (!fs->init_replied) {
		fs->init_replied = true;
		if (count > 1)
			amend_init_reply(parts[1].iov_base);
	}
	ssize_t written = writev(fd, parts, count);
	/* Newer kernels give EINVAL for a notification after the unmount. libfuse logs every error
	 * but ENOENT. */
	if (written < 0 && errno == EINVAL)
		errno = poll(&(struct pollfd){ .fd = fd }, 1, 0) > 0 ? ENOENT : EINVAL;
	return written;
}

static ssize_t read_request(int fd, void *buffer, size_t size, void *context) {
	(void)context;
	return read(fd, buffer, size);
}
#endif

void esc_fuse_prepare(struct fuse_session *session) {
#ifdef HAVE_FUSE_CUSTOM_IO
	static const struct fuse_custom_io io = { .writev = write_reply, .read = read_request };
	(void)fuse_session_custom_io(session, &io, fuse_session_fd(session));
#else
	(void)session;
#endif
}

int esc_flush_audit_log(struct esc_fs *fs) {
	if (esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	return esc_audit_queue_flush(fs->service, &(struct esc_err){ 0 }) < 0 ? -EIO : 0;
}

/* `sync DIR` is how to know that the opens so far are in the audit log. */
static void sync_directory(fuse_req_t req, fuse_ino_t id, int data_only,
			   struct fuse_file_info *info) {
	(void)id, (void)data_only, (void)info;
	esc_reply_status(req, esc_flush_audit_log(esc_fs_of(req)));
}

/* Without handlers, these would fail with "Function not implemented". */

static void refuse_mknod(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode,
			 dev_t device) {
	(void)parent, (void)name, (void)mode, (void)device;
	esc_reply_status(req, -EROFS);
}

static void refuse_symlink(fuse_req_t req, const char *target, fuse_ino_t parent,
			   const char *name) {
	(void)target;
	refuse_mknod(req, parent, name, 0, 0);
}

static void refuse_link(fuse_req_t req, fuse_ino_t id, fuse_ino_t parent, const char *name) {
	(void)id;
	refuse_mknod(req, parent, name, 0, 0);
}

const struct fuse_lowlevel_ops esc_fuse_ops = {
	.init = init,
	.lookup = esc_fuse_lookup,
	.forget = esc_fuse_forget,
	.getattr = esc_fuse_getattr,
	.readlink = esc_fuse_readlink,
	.open = esc_fuse_open,
	.read = esc_fuse_read,
	.create = esc_fuse_create,
	.write = esc_fuse_write,
	.flush = esc_fuse_flush,
	.fsync = esc_fuse_fsync,
	.release = esc_fuse_release,
	.opendir = esc_fuse_opendir,
	.readdir = esc_fuse_readdir,
	.releasedir = esc_fuse_release,
	.fsyncdir = sync_directory,
	.setattr = esc_fuse_setattr,
	.getxattr = esc_fuse_getxattr,
	.listxattr = esc_fuse_listxattr,
	.setxattr = esc_fuse_setxattr,
	.removexattr = esc_fuse_removexattr,
	.mknod = refuse_mknod,
	.mkdir = esc_fuse_mkdir,
	.unlink = esc_fuse_unlink,
	.rmdir = esc_fuse_rmdir,
	.symlink = refuse_symlink,
	.link = refuse_link,
	.rename = esc_fuse_rename,
};
