/* Shared by the handlers that change something. A mutation lives on its handler's stack. */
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

/* Defers the request to an executor, and identifies the caller. Refuses a caller in another pid
 * namespace, since a container's root is not the store's root. `name` may be NULL. */
int esc_mutation_begin(struct esc_mutation *change, fuse_req_t req, struct esc_entry *entry,
		       const char *name);
void esc_mutation_done(struct esc_mutation *change);
/* Returns the errno for the caller, and logs the message if that errno does not explain the
 * failure. */
int esc_mutation_result(const struct esc_mutation *change, int rc);
int esc_errno_for_writer(int rc);

/* Programs such as `install` replace a file by unlink, create and chmod. For a moment, and to that
 * process alone, LOOKUP shows a definition or a tag as it expects: absent after the unlink, and its
 * own after the create. Hold the table's lock. The entry may be NULL. */
void esc_override_set(struct esc_table *table, const struct esc_entry *entry, pid_t pid,
		      enum esc_override_kind kind);
enum esc_override_kind esc_override_get(const struct esc_table *table,
					const struct esc_entry *entry, pid_t pid);

/* Records that a process has opened a tag to read it. Call these two without the table's lock. */
void esc_override_on_tag_read(struct esc_fs *fs, const struct esc_entry *tag, pid_t pid);
/* Whether the process removes a tag only to make it again, as `install` does. Nothing in the
 * request tells that from `rm`, whose removal must hold when it returns, so this goes by the
 * program. */
bool esc_is_replacing_tag(const struct esc_mutation *change);

/* A write buffer's writers are the processes that wrote to it, and their ancestors up to the
 * opener. If one of them fails, the text is incomplete. Any other process has only inherited the
 * descriptor, like a `grep -q` in a script, and may exit as it likes. Call these without the
 * table's lock. */

/* Call it for each WRITE, before the reply, while the writer is sure to exist. */
void esc_writers_add(struct esc_fs *fs, struct esc_write_buffer *buffer, fuse_req_t req);
/* Call it for each FLUSH. Returns why the closer has left the buffer incomplete, or NULL. A process
 * that closes the file before it exits has no status yet, so its failure cannot be seen. */
const char *esc_writers_failure(struct esc_fs *fs, const struct esc_write_buffer *buffer,
				const struct esc_identity *closer);
