/* Change notification. The kernel tells inotify only of what is done through the mount, so the
 * worker sets the time of each file that has changed, and takes no notice of its own request.
 *
 * It is not told of watches either. So every directory that the kernel keeps has a census, to be
 * compared after a change; until it has one, the kernel must ask about it at each use. */
#pragma once

#include "fs/request/state.h"

/* Hold the table's lock for these two. */
/* Has the main thread take one, since the directory is in use. */
void esc_inotify_request_snapshot(struct esc_fs *fs, struct esc_entry *directory);

/* For a request that may be on its way to watch a directory. 0 or ESC_WOULD_BLOCK. */
int esc_inotify_prepare(fuse_req_t req, struct esc_entry *entry);
/* Whether it is the worker's own request. */
bool esc_inotify_is_own(fuse_req_t req);

/* For the main thread, after the directory's children have been pushed. False if it must be called
 * again shortly. */
bool esc_inotify_emit(struct esc_fs *fs, struct esc_entry *directory);
/* For the main thread, while a replaced file still has its name. The kernel tells of a deletion
 * only after the last close, which may never come. */
void esc_inotify_emit_for_open_file(struct esc_fs *fs, const struct esc_entry *file);
