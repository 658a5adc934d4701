/* Opens that were answered ESTALE. The kernel tries each once more, with the name looked up afresh,
 * and that second try must not be refused however fast the file changes. Hold the table's lock. */
#pragma once

#include "fs/table.h"

struct esc_retry {
	esc_offset next, entry;
	esc_offset handle; /* opened by the second lookup, to keep the bytes that it found */
	pid_t tid;
	int64_t since;    /* when the first try began: providers are called once for both */
	int64_t deadline; /* the second try may never come */
};

/* False if the pool is full. */
bool esc_retry_add(struct esc_table *table, pid_t tid, const struct esc_entry *entry,
		   int64_t since);
struct esc_retry *esc_retry_find(struct esc_table *table, pid_t tid, const struct esc_entry *entry);
/* Replaces its handle. */
void esc_retry_hold(struct esc_table *table, struct esc_retry *retry, struct esc_handle *handle);
/* Accepts NULL. */
void esc_retry_remove(struct esc_table *table, struct esc_retry *retry);
