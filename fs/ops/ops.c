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
static void amend_greeting(struct fuse_init_out *reply) {
	/* libfuse before 3.17 forgets this. Without it, one slow lookup holds up every other in its
	 * directory. */
	reply->flags |= FUSE_PARALLEL_DIROPS;
	/* It also makes reads as small as writes. Without this flag they have the usual size. */
	reply->flags &= ~FUSE_MAX_PAGES;
}

/* The first reply is the one to INIT. */
static ssize_t write_reply(int fd, struct iovec *parts, int count, void *context) {
	struct esc_fs *fs = context;
	if (!fs->greeted) {
		fs->greeted = true;
		if (count > 1)
			amend_greeting(parts[1].iov_base);
	}
	ssize_t written = writev(fd, parts, count);
	/* Newer kernels give EINVAL for a notice after the unmount. libfuse logs all but ENOENT. */
	if (written < 0 && errno == EINVAL)
		errno = poll(&(struct pollfd){ .fd = fd }, 1, 0) > 0 ? ENOENT : EINVAL;
	return written;
}

static ssize_t read_request(int fd, void *buffer, size_t size, void *context) {
	(void)context;
	return read(fd, buffer, size);
}
#endif

void esc_ops_prepare(struct fuse_session *session) {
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

/* Left out, these would answer "Function not implemented". */

static void refuse_mknod(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode,
			 dev_t device) {
	(void)parent, (void)name, (void)mode, (void)device;
	fuse_reply_err(req, EROFS);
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

const struct fuse_lowlevel_ops esc_ops = {
	.init = init,
	.lookup = esc_op_lookup,
	.forget = esc_op_forget,
	.getattr = esc_op_getattr,
	.readlink = esc_op_readlink,
	.open = esc_op_open,
	.read = esc_op_read,
	.create = esc_op_create,
	.write = esc_op_write,
	.flush = esc_op_flush,
	.fsync = esc_op_fsync,
	.release = esc_op_release,
	.opendir = esc_op_opendir,
	.readdir = esc_op_readdir,
	.releasedir = esc_op_release,
	.fsyncdir = sync_directory,
	.setattr = esc_op_setattr,
	.getxattr = esc_op_getxattr,
	.listxattr = esc_op_listxattr,
	.setxattr = esc_op_setxattr,
	.removexattr = esc_op_removexattr,
	.mknod = refuse_mknod,
	.mkdir = esc_op_mkdir,
	.unlink = esc_op_unlink,
	.rmdir = esc_op_rmdir,
	.symlink = refuse_symlink,
	.link = refuse_link,
	.rename = esc_op_rename,
};
