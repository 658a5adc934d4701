/* Bytes that are being written, kept in memory only and counted by reference. Hold the table's
 * lock.
 *
 * A scratch file is a write buffer with a name in ENV/.esc, shared by its handles. A write to a
 * definition or a tag has a buffer for each handle, which no one else sees before it is
 * committed. */
#pragma once

#include "core/service/env/save.h"
#include "fs/shm/table.h"

enum {
	ESC_WRITE_BUFFER_WRITERS_MAX = 32
};

struct esc_write_buffer {
	uint32_t refs; /* its name, its inode and its handles */
	uint32_t handles;
	int64_t cost; /* charged to its creator's quota */
	enum esc_role role;
	esc_offset directory;
	char name[ESC_FILENAME_BYTES_MAX + 1];
	esc_offset next;  /* among the directory's scratch files */
	esc_offset inode; /* if it has one of its own */
	struct esc_state state;
	esc_offset bytes;
	uint32_t capacity;

	/* The creator, and the revision that was the latest at creation. */
	uid_t uid;
	gid_t gid;
	pid_t pid;
	esc_offset groups, exe; /* blobs */
	struct esc_revision_id base;

	/* See esc_writers_add(). */
	pid_t writers[ESC_WRITE_BUFFER_WRITERS_MAX];
	pid_t last_writer; /* a thread */
	bool has_more_writers;

	/* Counts of changes: so far, when it was last checked, and when it was last committed. */
	uint64_t changes, checked, committed;
	int check_result;
	bool written;          /* and not just truncated */
	bool incomplete;       /* a write was lost, or a writer failed */
	bool busy;             /* it is being checked or committed */
	bool may_be_committed; /* a worker died while it was busy */
	bool is_named;
};

/* The caller gets the only reference. -EDQUOT if the creator is over the quota. */
int esc_write_buffer_new(struct esc_table *table, const struct esc_entry *directory,
			 struct esc_str name, enum esc_role role, const struct esc_caller *creator,
			 struct esc_write_buffer **ret);
/* Recomputes the cost and links of a buffer that another worker left. The caller gets a
 * reference. */
void esc_write_buffer_recover(struct esc_table *table, struct esc_write_buffer *buffer);
/* Sets the file that the buffer will be committed to. The buffer must not be linked at the time. */
void esc_write_buffer_set_target(struct esc_table *table, struct esc_write_buffer *buffer,
				 const struct esc_entry *directory, struct esc_str name,
				 enum esc_role role);
/* Accepts NULL. */
void esc_write_buffer_release(struct esc_table *table, struct esc_write_buffer *buffer);
/* Releases a handle's reference. Only a scratch file keeps its bytes after the last close. */
void esc_write_buffer_close(struct esc_table *table, struct esc_write_buffer *buffer);

struct esc_str esc_write_buffer_bytes(const struct esc_table *table,
				      const struct esc_write_buffer *buffer);
/* The result borrows from the buffer, and stays valid without the lock. */
struct esc_caller esc_write_buffer_creator(const struct esc_table *table,
					   const struct esc_write_buffer *buffer);
/* -EFBIG or -EDQUOT. After a failure the buffer is incomplete until it is truncated to 0. */
int esc_write_buffer_resize(struct esc_table *table, struct esc_write_buffer *buffer,
			    uint64_t size);
int esc_write_buffer_put(struct esc_table *table, struct esc_write_buffer *buffer, uint64_t offset,
			 struct esc_str bytes);

struct esc_write_buffer *esc_scratch_find(const struct esc_table *table,
					  const struct esc_entry *directory, struct esc_str name);
/* Names or renames the buffer in its directory. The name must be free. */
void esc_scratch_link(struct esc_table *table, struct esc_write_buffer *buffer,
		      struct esc_str name);
/* Removes the scratch files of an environment that has been deleted. */
void esc_scratch_clear(struct esc_table *table, const struct esc_entry *env);
void esc_scratch_unlink(struct esc_table *table, struct esc_write_buffer *buffer);

/* Finds or makes the buffer's own inode, and counts one lookup. NULL if the heap is full. */
struct esc_inode *esc_write_buffer_look_up(struct esc_table *table,
					   struct esc_write_buffer *buffer);
