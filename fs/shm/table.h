/* The table of all paths, inodes and open files that the kernel has been given. It lives in the
 * shared heap, which owns every block. Hold the mutex for every call and field, except for those
 * that never change: an entry's path, parent and policy owner, and the entry and write buffer of an
 * inode or a handle.
 *
 * An entry is a path. It keeps the path's mtime and st_ino until it is evicted. An inode is a node
 * id that the kernel holds. A directory keeps one inode, but a file gets a new one for each
 * content: the kernel caches size and pages separately, so a change in place could tear a read.
 *
 * A worker may be killed between any two memory writes. So a block is published only once it is
 * complete, and no published block points at a plain block that has been freed. */
#pragma once

#include <pthread.h>

#include "core/base/digest.h"
#include "core/base/limits.h"
#include "core/service/tree/tree.h"
#include "fs/shm/shm_alloc.h"

/* What one process is shown of an entry for a moment: see esc_override_set(). */
struct esc_override {
	enum esc_override_kind {
		ESC_OVERRIDE_NONE,
		ESC_OVERRIDE_ABSENT,
		ESC_OVERRIDE_OWNED,
		ESC_OVERRIDE_COPIED, /* of a tag directory: the process has read a tag to move it */
	} kind;
	esc_offset entry;
	pid_t pid;
	int64_t until;
};

/* The heads of the table's lists, and its counters. */
struct esc_superblock {
	esc_offset root;    /* the inode of the mount's root */
	esc_offset buckets; /* entries, by parent and name */
	uint32_t bucket_count, entry_count;
	esc_offset dirty; /* entries that the kernel may have out of date */
	esc_offset retries;
	esc_offset usage; /* see esc_quota_charge() */
	bool lost_write;  /* a write was dropped, so open write buffers may lack bytes */
	struct esc_override overrides[32];
	uint64_t last_ino, last_inode_seq;
	_Atomic uint64_t store_changes; /* counts changes in the store */
	_Atomic uint64_t version_ticks; /* counts changes of entries' versions */
};

struct esc_table {
	pthread_mutex_t mutex;
	/* Signalled when an inode loses a handle or its name, or a write buffer is no longer busy.
	 */
	pthread_cond_t released;
	struct esc_shm *shm;
	struct esc_superblock *super;
};

/* Immutable bytes, counted by reference. */
struct esc_blob {
	uint32_t refs, len;
	uint32_t handles;  /* how many of the references are open handles */
	uid_t charged_uid; /* who opened the first of those handles */
	char bytes[];
};

/* One state of a path. A later one has a later mtime. */
struct esc_state {
	enum esc_file_type type;
	uint32_t size;
	uint64_t ino;
	int64_t mtime;
};

/* A copy of the owner, mode and ACL of an org, a project or an environment. */
struct esc_cached_policy {
	uint64_t record_version; /* of the record that it was last compared with */
	bool is_set;
	struct esc_id id;    /* of that record */
	uint64_t generation; /* counts changes */
	int64_t ctime;
	int64_t changed; /* the same on the steady clock; 0 if it never has */
	struct esc_policy policy;
	bool has_defaults;
	struct esc_policy defaults;
};

enum esc_dirty {
	ESC_CLEAN,
	ESC_DIRTY,
	ESC_DIRTY_BELOW
};

struct esc_entry {
	esc_offset parent, first_child, next_sibling, next_in_bucket, next_dirty;
	esc_offset policy_owner;  /* the entry whose policy applies: this, or an ancestor */
	esc_offset cached_policy; /* only in a policy owner */
	esc_offset inodes;
	esc_offset scratch;      /* the scratch files in this directory */
	esc_offset content;      /* bytes or listing, once opened, while it has inodes */
	esc_offset dir_snapshot; /* of a directory that has inodes: see cache/inotify.h */
	struct esc_state state;
	struct esc_file_version version;
	uint64_t version_tick; /* `version_ticks` when it got that version */
	int64_t renews;        /* when its lease ends: see struct esc_file */
	int64_t opened;        /* when it was last opened, if it has a lease */
	/* How often `takes_rwx` has changed under an inode, and when last, on the steady clock. */
	uint64_t rights_changes;
	int64_t rights_changed;
	struct esc_digest digest;
	/* How many threads are using the entry, which keeps it from eviction. A thread may
	 * decrement this without the mutex. */
	_Atomic uint32_t resolutions;
	bool is_placeholder; /* a dynamic file that has not been opened: its size is made up */
	bool has_expired;    /* it has a new st_ino, because its lease has ended */
	bool takes_rwx;      /* as in struct esc_file */
	bool wants_dir_snapshot;
	bool was_renewed; /* a provider has changed it, and inotify has yet to report that */
	bool listed;      /* the digest is of this directory's names */
	enum esc_dirty dirty : 8;
	uint8_t role; /* an enum esc_role; it never changes */
	uint16_t depth;
	bool is_public; /* its path was last seen to hold no key of a secret; kept only for debug */
	/* A caller outside the pid namespace has used it. Such a caller cannot be sent to a new
	 * inode by ESTALE, so the kernel may cache neither the file's name nor its size. */
	bool has_outside_reader;
	uint32_t path_len, name_len;
	char path[]; /* terminated; the name is its end */
};

#define ESC_ANY_LEASE INT64_MAX

struct esc_inode {
	uint64_t id; /* never used again */
	esc_offset entry, next;
	/* Set if the inode is a write buffer's own. `entry` is then the directory, whose list of
	 * inodes does not include this one. */
	esc_offset buffer;
	esc_offset content; /* of a file, while it has handles */
	uint32_t revision;  /* that the content came from */
	struct esc_state state;
	uint64_t lookups;
	uint32_t handles;
	/* The kernel has one page cache for an inode. This counts the handles that read through
	 * it. */
	uint32_t cache_users;
	esc_offset cached_blob; /* the bytes in that cache, while it has users */
	pid_t reader;           /* the last process to open it */
	uint64_t generation;    /* of the policy that the kernel has cached for it */
	int64_t deleted;        /* when the kernel was told that the file had been replaced, or 0 */
	bool named;             /* the kernel may still find it by its name */
	bool opened;
	/* The entry's `renews` when the kernel last got attributes that it may cache; ESC_ANY_LEASE
	 * if that was 0 or is not known; and 0 if it has got none since they were invalidated. */
	int64_t attr_lease;
	bool size_is_stale; /* the kernel may have cached the size of an earlier content */
	bool pinned; /* no name leads to it any more; a file's content is then replaced in place */
};

struct esc_handle {
	esc_offset inode;
	esc_offset opened; /* a directory's listing, or a file's bytes, as they were then */
	esc_offset buffer; /* what it reads and writes instead of the inode's content */
	bool writes, appends;
	bool bypasses_cache; /* the inode's page cache held other bytes when it was opened */
};

static inline void *esc_at(const struct esc_table *table, esc_offset offset) {
	return esc_shm_at(table->shm, offset);
}

static inline esc_offset esc_offset_of(const struct esc_table *table, const void *block) {
	return esc_shm_offset(table->shm, block);
}

/* Functions that allocate return NULL or 0 when the heap is full. */

/* The caller gets the only reference, and fills in the bytes. */
struct esc_blob *esc_blob_new(struct esc_table *table, size_t len);
esc_offset esc_blob_copy(struct esc_table *table, struct esc_str bytes);
/* Points the field at the blob, which may be 0, and releases the blob that it pointed at. */
void esc_blob_assign(struct esc_table *table, esc_offset *field, esc_offset blob);
struct esc_str esc_blob_bytes(const struct esc_table *table, esc_offset blob);

struct esc_entry *esc_entry_find(const struct esc_table *table, const struct esc_entry *parent,
				 struct esc_str name);
struct esc_entry *esc_entry_at_path(const struct esc_table *table, struct esc_str path);
/* The tree's root has no parent. A policy owner starts with an empty cached policy. */
struct esc_entry *esc_entry_add(struct esc_table *table, struct esc_entry *parent,
				struct esc_str path, enum esc_role role, bool owns_policy);
/* Adds the entry to its parent's children and to the hash table. */
void esc_entry_link(struct esc_table *table, struct esc_entry *entry);
/* `link` points at the entry in its parent's list. The entry must have no child and no inode. */
void esc_entry_remove(struct esc_table *table, esc_offset *link);
struct esc_str esc_path_in(const struct esc_entry *directory, struct esc_str name,
			   struct esc_arena *arena);
struct esc_cached_policy *esc_entry_policy(const struct esc_table *table,
					   const struct esc_entry *entry);
/* Grows with each change to the permissions that the entry shows. */
uint64_t esc_entry_generation(const struct esc_table *table, const struct esc_entry *entry);
bool esc_entry_owns_policy(const struct esc_table *table, const struct esc_entry *entry);
void esc_entry_mark_dirty(struct esc_table *table, struct esc_entry *entry, enum esc_dirty dirty);

/* True for a directory whose changes cannot be reported to inotify yet: see cache/inotify.h. */
static inline bool esc_entry_lacks_snapshot(const struct esc_entry *entry) {
	return !entry->dir_snapshot && entry->depth >= ESC_ENV &&
	       entry->state.type == ESC_DIRECTORY;
}

static inline struct esc_str esc_entry_path(const struct esc_entry *entry) {
	return (struct esc_str){ entry->path, entry->path_len };
}

static inline struct esc_str esc_entry_name(const struct esc_entry *entry) {
	return esc_str_from(esc_entry_path(entry), entry->path_len - entry->name_len);
}

/* `id` is a node id that the kernel holds. This call needs no lock. */
struct esc_inode *esc_inode_by_id(const struct esc_table *table, uint64_t id);
/* The new inode is not yet in the entry's list. */
struct esc_inode *esc_inode_new(struct esc_table *table, const struct esc_entry *entry,
				const struct esc_state *state);
/* Adds the inode to its entry's list, which runs from the newest to the oldest. */
void esc_inode_link(struct esc_table *table, struct esc_inode *inode);
bool esc_inode_is_used(const struct esc_inode *inode);
void esc_inode_update(struct esc_inode *inode, const struct esc_state *state);
/* The inode that the kernel has for the entry as a directory, or NULL. Accepts NULL. */
struct esc_inode *esc_inode_of_directory(const struct esc_table *table,
					 const struct esc_entry *entry);
/* The inode for this state of the entry, or NULL. */
struct esc_inode *esc_inode_find(const struct esc_table *table, const struct esc_entry *entry,
				 const struct esc_state *state);
/* Finds or makes that inode, and counts one LOOKUP reply, which the kernel returns by FORGET. */
struct esc_inode *esc_inode_look_up(struct esc_table *table, struct esc_entry *entry,
				    const struct esc_state *state);
bool esc_inode_is_current(const struct esc_table *table, const struct esc_inode *inode);
/* Whether the inode is a file's, and holds an earlier content than `state`. */
bool esc_inode_is_behind(const struct esc_inode *inode, const struct esc_state *state);
void esc_inode_forget(struct esc_table *table, struct esc_inode *inode, uint64_t lookups);

/* `content` is a directory's listing, or a file's bytes. The bytes are ignored if the inode is open
 * already. Also returns NULL if the user is over the quota. */
struct esc_handle *esc_handle_open(struct esc_table *table, struct esc_inode *inode,
				   esc_offset content, uid_t uid);
/* Adds the handle to its inode's counts. */
void esc_handle_count(struct esc_table *table, const struct esc_handle *handle);
/* Counts one more handle on a blob, which may be 0. False if the user is over the quota. */
bool esc_blob_open(struct esc_table *table, esc_offset blob, uid_t uid);
/* Accepts NULL. */
void esc_handle_close(struct esc_table *table, struct esc_handle *handle);

/* Each user has a quota of the shared heap for each of these. */
enum esc_use {
	ESC_FOR_WRITE_BUFFERS,
	ESC_FOR_OPEN_FILES
};

enum {
	ESC_WRITE_BUFFERS_QUOTA = 128 * ESC_MIB,
	/* Checked before an open is charged, so one file of any size can be opened. */
	ESC_OPEN_FILES_QUOTA = 256 * ESC_MIB,
};

/* -EDQUOT or -ENOMEM. A negative amount cannot fail. */
int esc_quota_charge(struct esc_table *table, uid_t uid, enum esc_use use, int64_t bytes);

/* Repairs the table after another worker. It trusts only the blocks' own fields: it rebuilds every
 * list and count from those, and frees what is unreachable. It is safe to interrupt and run
 * again. */
void esc_table_recover(struct esc_table *table);
