/* What the handlers that change something have in common. */
#pragma once

#include "core/service/tree/tree_write.h"
#include "fs/ops/ops.h"
#include "fs/shm/write_buffer.h"

/* A request to change a name in a directory or, with no name, the entry itself. */
struct esc_mutation {
	struct esc_fs *fs;
	struct esc_entry *entry;
	struct esc_str name;
	struct esc_identity identity;
	struct esc_tree_change tree;
	struct esc_err err;
};

#define ESC_MUTATION(name) ESC_AUTO(esc_mutation_done) struct esc_mutation name = { 0 }

/* Hands the request to a worker, learns who is asking, and refuses another pid namespace: a
 * container's root is not the store's root. `name` may be NULL. */
int esc_mutation_begin(struct esc_mutation *change, fuse_req_t req, struct esc_entry *entry,
		       const char *name);
void esc_mutation_done(struct esc_mutation *change);
/* The errno for the caller. What that does not explain is logged. */
int esc_mutation_result(const struct esc_mutation *change, int rc);
int esc_errno_for_writer(int rc);

/* Some programs replace a file by removing it, creating it and then setting its mode. For a moment,
 * and to that process alone, a definition or a tag looks as they expect. Hold the table's lock. The
 * entry may be NULL. */
void esc_override_set(struct esc_table *table, const struct esc_entry *entry, pid_t pid,
		      enum esc_override_kind kind);
enum esc_override_kind esc_override_get(const struct esc_table *table,
					const struct esc_entry *entry, pid_t pid);

/* Notes that a process has opened a tag to read it. Call these two without the table's lock. */
void esc_override_on_tag_read(struct esc_fs *fs, const struct esc_entry *tag, pid_t pid);
/* Whether the process removes a tag only to make it again, as `install` does. Nothing in the
 * request tells that from `rm`, whose removal must hold when it returns, so this goes by the
 * program. */
bool esc_is_replacing_tag(const struct esc_mutation *change);

/* The processes that a draft's text depends on: those that wrote to it, and their ancestors up to
 * the one that opened it. If one of them fails, the text is incomplete. Any other process has only
 * inherited the descriptor, like a `grep -q` in a script, and may exit as it likes.
 *
 * Call these without the table's lock. */

/* For each write, while the writer waits for its answer. */
void esc_writers_add(struct esc_fs *fs, struct esc_write_buffer *buffer, fuse_req_t req);
/* For each close. Returns how the closer has left the draft incomplete, or NULL if it has not, as
 * far as can be seen: a process that closes the file before it exits has no status yet. */
const char *esc_writers_failure(struct esc_fs *fs, const struct esc_write_buffer *buffer,
				const struct esc_identity *closer);
