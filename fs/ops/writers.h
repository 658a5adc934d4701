/* The processes that a draft's text depends on: those that wrote to it, and their ancestors up to
 * the one that opened it. If one of them fails, the text is incomplete. Any other process has only
 * inherited the descriptor, like a `grep -q` in a script, and may exit as it likes.
 *
 * Call these without the table's lock. */
#pragma once

#include "fs/shm/write_buffer.h"
#include "fs/state.h"

/* For each write, while the writer waits for its answer. */
void esc_writers_add(struct esc_fs *fs, struct esc_write_buffer *buffer, fuse_req_t req);
/* For each close. Returns how the closer has left the draft incomplete, or NULL if it has not, as
 * far as can be seen: a process that closes the file before it exits has no status yet. */
const char *esc_writers_failure(struct esc_fs *fs, const struct esc_write_buffer *buffer,
				const struct esc_identity *closer);
