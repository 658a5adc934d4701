/* Makes inotify report changes in the store. The kernel reports only what is done through the
 * mount, so the worker calls utimensat() on each changed file, and treats its own SETATTR as a
 * no-op.
 *
 * FUSE is not told of watches. So every directory that the kernel caches gets a snapshot of its
 * children, which its entry owns, to compare after a change. Until then its attributes are not
 * cached, so that inotify_add_watch() causes a GETATTR, at which the snapshot is taken. */
#pragma once

#include "fs/request/state.h"

/* Has the main thread take a snapshot of a directory that is in use. Hold the table's lock. */
void esc_inotify_request_snapshot(struct esc_fs *fs, struct esc_entry *directory);

/* For GETATTR: takes the snapshot if the caller may be adding a watch. Fails only to defer. */
int esc_inotify_prepare(fuse_req_t req, struct esc_entry *entry);
/* Whether the request comes from the worker's own utimensat(). */
bool esc_inotify_is_own(fuse_req_t req);

/* For the main thread, once the directory's children have been invalidated. False if it must be
 * called again shortly. */
bool esc_inotify_emit(struct esc_fs *fs, struct esc_entry *directory);
/* For the main thread, while a replaced file still has its name. The kernel sends IN_DELETE_SELF
 * only after the last close, which may never come. */
void esc_inotify_emit_for_open_file(struct esc_fs *fs, const struct esc_entry *file);
