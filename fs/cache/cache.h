/* Keeps the table, and the kernel's caches of names and attributes, in step with the store. Any
 * thread may call a function here unless its comment says otherwise. */
#pragma once

#include "fs/request/state.h"

/* One question to the service about a path. It holds its answer until esc_resolution_done(). */
struct esc_resolution {
	/* What to look at: an entry or, if that is NULL, a name in a parent. */
	struct esc_fs *fs;
	enum esc_blocking blocking;
	struct esc_entry *entry, *parent;
	struct esc_str name;
	bool wants_content;                     /* a file's bytes, or a directory's listing */
	struct esc_lease_request lease_request; /* zeroed, no provider is called */

	/* What was there at one moment during the call. If the service failed, `outcome` says how,
	 * and `state` is the last that is known. `entry` stays NULL if nothing ever was there. */
	struct esc_file file;
	int outcome;
	struct esc_state state;
	esc_offset content;
	bool is_traced;          /* debug lines are on, so `file.secret_tail` is set */
	struct esc_entry *found; /* set if this keeps the entry from eviction */
	uint64_t store_changes, version_ticks; /* the table's, before the service was asked */
};

#define ESC_RESOLUTION(name) ESC_AUTO(esc_resolution_done) struct esc_resolution name

/* Asks the service, and updates the path's entry. Call both without the table's lock. It fails only
 * with -ENOMEM, or with what esc_request_must_wait() accepts. */
int esc_fs_resolve(struct esc_resolution *resolution);
void esc_resolution_done(struct esc_resolution *resolution);
struct esc_str esc_resolution_path(const struct esc_resolution *resolution,
				   struct esc_arena *arena);

/* In seconds. Changes invalidate the kernel's cache, so this only bounds the harm if that fails. */
#define ESC_LONG_TIMEOUT 3600.0

/* The owner, mode and ACL that the inode shows. Hold the table's lock for these two. */
void esc_inode_policy(const struct esc_fs *fs, const struct esc_inode *inode,
		      struct esc_policy *ret);
/* Returns the number of seconds for which the kernel may keep the attributes. */
double esc_inode_stat(const struct esc_fs *fs, struct esc_inode *inode, struct stat *ret);
mode_t esc_type_bits(enum esc_file_type type);

/* The `changed` callback of an esc_listener, whose context is the struct esc_fs. */
void esc_invalidate_on_change(void *context, const char *name);

/* Reads the store's changes, and invalidates the dirty entries. It waits for the kernel's directory
 * locks, so only the main thread, which answers no request, may call it. Returns the milliseconds
 * after which to call it again, or -1 if nothing is left. */
int esc_invalidate_changes(struct esc_fs *fs);
/* After a change of policy, invalidates the attributes of everything that the policy covers. */
int esc_invalidate_policy(struct esc_fs *fs, struct esc_entry *policy_owner);
/* For the main thread. Has the kernel drop a directory's name, and what is unused beneath it. */
void esc_invalidate_name(struct esc_fs *fs, struct esc_entry *directory);

/* Past the high mark, the mount drops its copies of contents, has the kernel drop the directories
 * of numbered revisions, and removes the entries that the kernel no longer holds. Such a path has a
 * new st_ino and mtime when it is next seen. */
enum {
	ESC_EVICT_HIGH_BYTES = 96 * ESC_MIB,
	ESC_EVICT_LOW_BYTES = ESC_EVICT_HIGH_BYTES / 2,
};

/* Hold the table's lock. What the last eviction could not free does not count again. */
static inline bool esc_evict_is_due(const struct esc_fs *fs) {
	return fs->table.shm->live >
	       ESC_MAX(ESC_EVICT_HIGH_BYTES, fs->evict_floor + ESC_EVICT_LOW_BYTES);
}

/* For the main thread. Returns the milliseconds after which to call it again, or -1. */
int esc_evict(struct esc_fs *fs);
