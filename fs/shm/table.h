/* What the kernel has been shown. Hold the mutex for every call and every field, except that the
 * path, parent and holder of an entry, and the entry and draft of an inode or a handle, never
 * change.
 *
 * An entry is a path, and lasts until room is needed (see shed.h), as its mtime and st_ino do. An
 * inode is what the kernel holds: a directory keeps its inode, but a file has a new one for each
 * content, so that no reader sees a size and bytes that do not belong together.
 *
 * A worker may be killed between any two stores: see recover.h. So a block is published only when
 * it is whole, and nothing published points at a plain block that has been freed. */
#pragma once

#include <pthread.h>

#include "core/base/digest.h"
#include "core/base/limits.h"
#include "core/service/tree/tree.h"
#include "fs/shm/shm_alloc.h"

/* See change.h. */
struct esc_override {
	enum esc_override_kind {
		ESC_OVERRIDE_NONE,
		ESC_OVERRIDE_ABSENT,
		ESC_OVERRIDE_OWNED,
		ESC_OVERRIDE_COPIED, /* of a folder of tags: the process has read one, to move it
				      * elsewhere
				      */
	} kind;
	esc_offset entry;
	pid_t pid;
	int64_t until;
};

/* Where the structures of table.h start. */
struct esc_superblock {
	esc_offset root;    /* the inode of the mount's own directory */
	esc_offset buckets; /* entries, by parent and name */
	uint32_t bucket_count, entry_count;
	esc_offset dirty; /* entries that the kernel may have out of date */
	esc_offset retries;
	esc_offset usage; /* see quota.h */
	bool lost_write;  /* one was failed unread, so the drafts that are open cannot be trusted */
	struct esc_override overrides[32];
	uint64_t last_ino, last_inode_seq;
	_Atomic uint64_t store_changes; /* counts changes in the store */
	_Atomic uint64_t version_ticks; /* counts changes of entries' stamps */
};

struct esc_table {
	pthread_mutex_t mutex;
	pthread_cond_t
		released; /* an inode has lost a handle or its name, or a draft is no longer busy */
	struct esc_shm *shm;
	struct esc_superblock *super;
};

/* Bytes that never change, freed with their last holder. */
struct esc_blob {
	uint32_t refs, len;
	uint32_t handles;  /* among the holders */
	uid_t charged_uid; /* whoever opened the first of those */
	char bytes[];
};

/* One state of a path. A later one has a later mtime. */
struct esc_state {
	enum esc_file_type type;
	uint32_t size;
	uint64_t ino;
	int64_t mtime;
};

/* The policy of an org, a project or an environment. */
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
	esc_offset policy_owner;  /* the entry whose rule covers it: itself, or an ancestor */
	esc_offset cached_policy; /* of a holder */
	esc_offset inodes;
	esc_offset scratch;      /* the drafts that have names in this directory */
	esc_offset content;      /* its bytes or its listing, once opened, while it has inodes */
	esc_offset dir_snapshot; /* of a directory, while it has inodes: see watchers.h */
	struct esc_state state;
	struct esc_file_version version;
	uint64_t version_tick; /* the table's count when it got that stamp */
	int64_t renews;        /* as in struct esc_file */
	int64_t opened;        /* and when it was last opened */
	/* How often `takes_rwx` has changed under an inode, and when last, on the steady clock. */
	uint64_t rights_changes;
	int64_t rights_changed;
	struct esc_digest digest;
	_Atomic uint32_t resolutions; /* and visits, which keep it; one may end without the mutex */
	bool is_placeholder; /* a dynamic file that has not been opened: its size is made up */
	bool has_expired;    /* its lease has ended, and it has been given a new st_ino for that */
	bool takes_rwx;      /* as in struct esc_file */
	bool wants_dir_snapshot;
	bool was_renewed; /* a provider has changed it, and its watchers have yet to hear */
	bool listed;      /* the digest is of this directory's names */
	enum esc_dirty dirty : 8;
	uint8_t role; /* an enum esc_role; it never changes */
	uint16_t depth;
	uint32_t path_len, name_len;
	char path[]; /* terminated; the name is its end */
};

struct esc_inode {
	uint64_t id; /* never used again */
	esc_offset entry, next;
	esc_offset buffer;  /* if it stands for one; its entry is then the directory, which
			      does not list it */
	esc_offset content; /* of a file, while it has handles */
	uint32_t revision;  /* that the content came from */
	struct esc_state state;
	uint64_t lookups;
	uint32_t handles;
	/* The kernel has one page cache for an inode. It holds the bytes of these handles alone. */
	uint32_t cache_users;
	esc_offset cached_blob; /* those bytes, while there are any such handles */
	pid_t reader;           /* the last process to open it */
	uint64_t generation;    /* of the rule that the kernel has for it */
	int64_t deleted;        /* when the kernel was told that the file had been replaced, or 0 */
	bool named;             /* the kernel may still find it by its name */
	bool opened;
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

/* Whatever makes something returns NULL when the pool is full. */

/* It has one holder, who fills in the bytes. */
struct esc_blob *esc_blob_new(struct esc_table *table, size_t len);
/* The same, filled in; 0 if the pool is full. */
esc_offset esc_blob_copy(struct esc_table *table, struct esc_str bytes);
/* Points the field at the blob, which may be 0, and lets go of the one it had. */
void esc_blob_assign(struct esc_table *table, esc_offset *field, esc_offset blob);
struct esc_str esc_blob_bytes(const struct esc_table *table, esc_offset blob);

struct esc_entry *esc_entry_find(const struct esc_table *table, const struct esc_entry *parent,
				 struct esc_str name);
struct esc_entry *esc_entry_at_path(const struct esc_table *table, struct esc_str path);
/* The top has no parent. A holder comes with a rule, to be filled in. */
struct esc_entry *esc_entry_add(struct esc_table *table, struct esc_entry *parent,
				struct esc_str path, enum esc_role role, bool owns_policy);
/* Puts it among its parent's children, and where esc_entry_find() looks. */
void esc_entry_link(struct esc_table *table, struct esc_entry *entry);
/* `link` is where its parent has it. It must have no child and no inode. */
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

/* By an id that the kernel holds. This one needs no lock. */
struct esc_inode *esc_inode_by_id(const struct esc_table *table, uint64_t id);
/* One that is not among the entry's inodes. */
struct esc_inode *esc_inode_new(struct esc_table *table, const struct esc_entry *entry,
				const struct esc_state *state);
/* Puts it among its entry's inodes, which go from the newest to the oldest. */
void esc_inode_link(struct esc_table *table, struct esc_inode *inode);
bool esc_inode_is_used(const struct esc_inode *inode);
void esc_inode_update(struct esc_inode *inode, const struct esc_state *state);
/* The inode that the kernel has for the entry as a directory, or NULL. Accepts NULL. */
struct esc_inode *esc_inode_of_directory(const struct esc_table *table,
					 const struct esc_entry *entry);
/* The inode that stands for this state of the entry, or NULL. */
struct esc_inode *esc_inode_find(const struct esc_table *table, const struct esc_entry *entry,
				 const struct esc_state *state);
/* The same, made if need be, and with one more lookup. */
struct esc_inode *esc_inode_look_up(struct esc_table *table, struct esc_entry *entry,
				    const struct esc_state *state);
bool esc_inode_is_current(const struct esc_table *table, const struct esc_inode *inode);
/* Whether both are files, and the inode has the earlier content. */
bool esc_inode_is_behind(const struct esc_inode *inode, const struct esc_state *state);
void esc_inode_forget(struct esc_table *table, struct esc_inode *inode, uint64_t lookups);

/* `content` is a directory's listing, or the bytes for a file that has no handle yet. NULL too if
 * the user has too much open. */
struct esc_handle *esc_handle_open(struct esc_table *table, struct esc_inode *inode,
				   esc_offset content, uid_t uid);
/* Counts a handle among its inode's. */
void esc_handle_count(struct esc_table *table, const struct esc_handle *handle);
/* Counts one more handle on a blob, which may be 0. False if the user has too much open. */
bool esc_blob_open(struct esc_table *table, esc_offset blob, uid_t uid);
/* Accepts NULL. */
void esc_handle_close(struct esc_table *table, struct esc_handle *handle);

/* How much of the mount's memory each user keeps in use. Hold the table's lock. */

enum esc_use {
	ESC_FOR_WRITE_BUFFERS,
	ESC_FOR_OPEN_FILES
};

enum {
	ESC_WRITE_BUFFERS_QUOTA = 128 * ESC_MIB,
	/* Past it nothing more is opened, so any one file can be. */
	ESC_OPEN_FILES_QUOTA = 256 * ESC_MIB,
};

/* -EDQUOT or -ENOMEM. A negative amount cannot fail. */
int esc_quota_charge(struct esc_table *table, uid_t uid, enum esc_use use, int64_t bytes);

/* Mends the table that another worker has left, perhaps halfway through any change. */

/* Only the blocks' own fields are trusted. Every list and count is made afresh from those, and what
 * nothing leads to is freed. It can itself be cut short and begun again. */
void esc_table_recover(struct esc_table *table);
