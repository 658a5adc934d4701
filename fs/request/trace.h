/* The debug lines of `-o debug` for requests and paths. As in the audit log, a path is cut before
 * any key that is inside a secret, or may be. Call these without the table's lock. A trace belongs
 * to the thread that runs its request. */
#pragma once

#include "core/base/debug.h"
#include "fs/request/state.h"

struct esc_trace {
	struct esc_fs *fs;
	struct esc_slot *slot;
	int64_t start;
	struct esc_entry *entry; /* of the request's inode, kept from eviction; may be NULL */
	char buffer_name[ESC_FILENAME_BYTES_MAX + 1]; /* if that inode is a write buffer's */
};

/* Call it before the request is answered, after which the kernel may forget the inode. */
struct esc_trace esc_trace_begin(struct esc_fs *fs, struct esc_slot *slot, int64_t start);
/* Writes the request's line, unless `outcome` is NULL. `name_is_public` allows the name that the
 * request asks for to be shown though it has no entry. */
void esc_trace_end(const struct esc_trace *trace, const char *outcome, bool name_is_public);

/* Writes "ACTION PATH". */
void esc_trace_entry(struct esc_fs *fs, const char *action, const struct esc_entry *entry);
