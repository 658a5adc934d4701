/* Bytes that are being written, in memory only. Hold the table's lock.
 *
 * A scratch file is a draft with a name in ENV/.esc, shared by its handles. A write to a definition
 * or a tag is a draft of one handle, which no one else sees before it is committed. */
#pragma once

#include "core/service/env/save.h"
#include "fs/shm/table.h"

enum {
	ESC_WRITE_BUFFER_WRITERS_MAX = 32
};

struct esc_write_buffer {
	uint32_t refs; /* its name, its inode and its handles */
	uint32_t handles;
	int64_t cost; /* charged to its maker */
	enum esc_role role;
	esc_offset directory;
	char name[ESC_FILENAME_BYTES_MAX + 1];
	esc_offset next;  /* among the directory's scratch files */
	esc_offset inode; /* if it has one of its own */
	struct esc_state state;
	esc_offset bytes;
	uint32_t capacity;

	/* Who made it, and the revision that was the latest then. */
	uid_t uid;
	gid_t gid;
	pid_t pid;
	esc_offset groups, exe; /* blobs */
	struct esc_base base;

	/* See writers.h. */
	pid_t writers[ESC_WRITE_BUFFER_WRITERS_MAX];
	pid_t last_writer; /* a thread */
	bool has_more_writers;

	/* Counts of changes: so far, when it was last checked, and when it was last committed. */
	uint64_t changes, checked, committed;
	int check_result;      /* of that check */
	bool written;          /* and not just truncated */
	bool incomplete;       /* part of it is missing */
	bool busy;             /* it is being checked or committed */
	bool may_be_committed; /* a worker died while it was busy */
	bool is_named;
};

/* With one holder. Each user has a quota: -EDQUOT. */
int esc_write_buffer_new(struct esc_table *table, const struct esc_entry *directory,
			 struct esc_str name, enum esc_role role, const struct esc_caller *creator,
			 struct esc_write_buffer **ret);
/* Counts and lists afresh one that another worker has left, and gives it one holder more. */
void esc_write_buffer_recover(struct esc_table *table, struct esc_write_buffer *buffer);
/* Says what it is to become. It must not have a name at the time. */
void esc_write_buffer_set_target(struct esc_table *table, struct esc_write_buffer *buffer,
				 const struct esc_entry *directory, struct esc_str name,
				 enum esc_role role);
/* Accepts NULL. */
void esc_write_buffer_release(struct esc_table *table, struct esc_write_buffer *buffer);
/* The same for a handle. Only a scratch file has a use for its bytes after the last. */
void esc_write_buffer_close(struct esc_table *table, struct esc_write_buffer *buffer);

struct esc_str esc_write_buffer_bytes(const struct esc_table *table,
				      const struct esc_write_buffer *buffer);
/* It borrows from the draft, and stays valid without the lock. */
struct esc_caller esc_write_buffer_creator(const struct esc_table *table,
					   const struct esc_write_buffer *buffer);
/* -EFBIG or -EDQUOT. A failure spoils the draft, until it is emptied. */
int esc_write_buffer_resize(struct esc_table *table, struct esc_write_buffer *buffer,
			    uint64_t size);
int esc_write_buffer_put(struct esc_table *table, struct esc_write_buffer *buffer, uint64_t offset,
			 struct esc_str bytes);

struct esc_write_buffer *esc_scratch_find(const struct esc_table *table,
					  const struct esc_entry *directory, struct esc_str name);
/* Gives it a name in its directory, in place of any that it has. The name must be free. */
void esc_scratch_link(struct esc_table *table, struct esc_write_buffer *buffer,
		      struct esc_str name);
/* Of an environment that is no more. */
void esc_scratch_clear(struct esc_table *table, const struct esc_entry *env);
void esc_scratch_unlink(struct esc_table *table, struct esc_write_buffer *buffer);

/* The draft's own inode, made if need be, with one more lookup. NULL if the pool is full. */
struct esc_inode *esc_write_buffer_look_up(struct esc_table *table,
					   struct esc_write_buffer *buffer);
