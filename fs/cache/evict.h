/* Keeps what a mount remembers within a bound. Past it, the mount drops its copies of contents, has
 * the kernel drop the directories of numbered revisions, and forgets the paths that the kernel no
 * longer holds. Such a path has a new st_ino and mtime when it is next seen. */
#pragma once

#include "fs/state.h"

/* Wakes the main thread if it is time. Hold the table's lock. */
void esc_evict_soon(struct esc_fs *fs);
/* For the main thread. Returns the milliseconds after which it wants to go on, or -1. */
int esc_evict(struct esc_fs *fs);
