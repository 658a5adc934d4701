/* The state of a worker process, which esc_mount_work() owns and all of the worker's threads
 * share. */
#pragma once

#include <fuse_lowlevel.h>
#include <sys/eventfd.h>

#include "core/base/thread.h"
#include "fs/options.h"
#include "fs/request/caller.h"
#include "fs/request/notify_thread.h"
#include "fs/shm/shared.h"

struct esc_fs {
	struct esc_service *service;
	const struct esc_mount_options *options;
	struct fuse_session *session;
	struct esc_shared *shared;
	struct esc_table table;
	struct esc_callers callers;
	struct esc_requests *_Atomic requests;
	struct esc_caller mounter;
	/* For the main thread: one sends FUSE notifications, one touches files for inotify. */
	struct esc_notify_thread notifier, toucher;
	int wake;             /* an eventfd that wakes the main thread */
	uint64_t evict_floor; /* bytes left by the last eviction; under the table's lock */
	bool is_evicting;
	struct esc_err sync_error;    /* the main thread's last failure to read the store */
	_Atomic uint64_t last_logged; /* a hash of the last failure logged, and of its time */
	bool init_replied;            /* the reply to INIT has been sent */
};

static inline struct esc_fs *esc_fs_of(fuse_req_t req) {
	return fuse_req_userdata(req);
}

static inline struct esc_entry *esc_fs_entry(const struct esc_fs *fs, fuse_ino_t id) {
	return esc_at(&fs->table, esc_inode_by_id(&fs->table, id)->entry);
}

static inline struct esc_entry *esc_fs_root(const struct esc_fs *fs) {
	return esc_fs_entry(fs, FUSE_ROOT_ID);
}

static inline struct esc_mount_location esc_fs_mount_location(const struct esc_fs *fs) {
	return (struct esc_mount_location){ esc_str_of(fs->options->directory),
					    esc_str_of(fs->options->root) };
}

/* With `uid=`, opens are checked against the access of the user who mounted. Otherwise NULL. */
static inline const struct esc_caller *esc_fs_effective_caller(const struct esc_fs *fs) {
	return fs->options->has_uid ? &fs->mounter : NULL;
}

static inline void esc_fs_count(const struct esc_fs *fs, enum esc_count what) {
	fs->shared->health.counts[what]++;
}

/* Has the main thread invalidate what the kernel caches of an entry. Hold the table's lock. */
static inline void esc_invalidate_soon(struct esc_fs *fs, struct esc_entry *entry,
				       enum esc_dirty dirty) {
	esc_entry_mark_dirty(&fs->table, entry, dirty);
	eventfd_write(fs->wake, 1);
}
