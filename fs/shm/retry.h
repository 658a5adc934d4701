/* Opens that were answered ESTALE because the file had changed. The kernel then looks the name up
 * again and retries the open, but only once. So the retry must succeed however fast the file
 * changes, and these records let us recognise it. The table owns them; hold its lock. */
#pragma once

#include "fs/shm/table.h"

struct esc_retry {
	esc_offset next, entry;
	esc_offset handle; /* keeps the bytes that the retry's LOOKUP found */
	pid_t tid;
	uint64_t inode;       /* the id that got ESTALE, or that the retry's LOOKUP gave */
	uint64_t generations; /* the sum of the policy generations on its path, at that time */
	int64_t since;        /* when the first try began: providers are called once for both */
	int64_t deadline;     /* the retry may never come */
};

/* False if the heap is full. */
bool esc_retry_add(struct esc_table *table, pid_t tid, const struct esc_inode *refused,
		   int64_t since);
struct esc_retry *esc_retry_find(struct esc_table *table, pid_t tid, const struct esc_entry *entry);
/* Records the inode at which the retry's OPEN will arrive. */
void esc_retry_set_inode(const struct esc_table *table, struct esc_retry *retry,
			 const struct esc_inode *inode);
/* Whether the thread's open of this inode is certainly the retry. After a change of permissions the
 * kernel may have denied the retry without asking us, and a later open must not get old bytes. */
bool esc_retry_expects(const struct esc_table *table, const struct esc_retry *retry,
		       const struct esc_inode *inode);
/* Closes the handle that the retry had, if any. */
void esc_retry_set_handle(struct esc_table *table, struct esc_retry *retry,
			  struct esc_handle *handle);
/* Accepts NULL. */
void esc_retry_remove(struct esc_table *table, struct esc_retry *retry);
