/* Opens that were answered ESTALE. The kernel tries each once more, with the name looked up afresh,
 * and that second try must not be refused however fast the file changes. Hold the table's lock. */
#pragma once

#include "fs/shm/table.h"

struct esc_retry {
	esc_offset next, entry;
	esc_offset handle; /* opened by the second lookup, to keep the bytes that it found */
	pid_t tid;
	uint64_t inode;       /* the id that was refused, or that the second lookup gave */
	uint64_t generations; /* the sum of those of the rules on the way to it, at that time */
	int64_t since;        /* when the first try began: providers are called once for both */
	int64_t deadline;     /* the second try may never come */
};

/* False if the pool is full. */
bool esc_retry_add(struct esc_table *table, pid_t tid, const struct esc_inode *refused,
		   int64_t since);
struct esc_retry *esc_retry_find(struct esc_table *table, pid_t tid, const struct esc_entry *entry);
/* Notes where the second try will arrive. */
void esc_retry_set_inode(const struct esc_table *table, struct esc_retry *retry,
			 const struct esc_inode *inode);
/* Whether its thread's open of this inode is surely the second try. After a change of access the
 * kernel may have denied that without a word, and a later open must not be served old bytes. */
bool esc_retry_expects(const struct esc_table *table, const struct esc_retry *retry,
		       const struct esc_inode *inode);
/* Replaces its handle. */
void esc_retry_set_handle(struct esc_table *table, struct esc_retry *retry,
			  struct esc_handle *handle);
/* Accepts NULL. */
void esc_retry_remove(struct esc_table *table, struct esc_retry *retry);
