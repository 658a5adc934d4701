/* The inside of a mount, for fs/ alone. */
#pragma once

#include <fuse_lowlevel.h>

#include "core/base/lock.h"
#include "fs/caller.h"
#include "fs/mount.h"
#include "fs/table.h"

struct esc_fs {
	struct esc_service *service;
	const struct esc_mount_options *options;
	struct fuse_session *session;
	struct esc_shared *shared;
	struct esc_table table;
	struct esc_callers callers;
	struct esc_requests *_Atomic requests;
	dev_t device;
	int wake;     /* an eventfd that rouses the main thread */
	bool greeted; /* the reply to INIT has been sent */
};

static inline struct esc_fs *esc_fs_of(fuse_req_t req) {
	return fuse_req_userdata(req);
}

static inline struct esc_entry *esc_fs_entry(const struct esc_fs *fs, fuse_ino_t id) {
	return esc_at(&fs->table, esc_inode_by_id(&fs->table, id)->entry);
}
