/* Tells the kernel which of the names and attributes that it keeps are out of date. */
#pragma once

#include "fs/state.h"

/* Hold the table's lock. */
void esc_invalidate_soon(struct esc_fs *fs, struct esc_entry *entry, enum esc_dirty dirty);
/* An esc_listener, whose context is the mount. */
void esc_invalidate_on_change(void *context, const char *name);

/* Catches up with the store and pushes. It waits for the kernel's directory locks, so only the main
 * thread, which answers no request, may call it. Returns the milliseconds after which to call it
 * again, or -1 if nothing is left. */
int esc_invalidate_changes(struct esc_fs *fs);
/* Gives a holder's new policy to everything beneath it. A handler may call this. */
int esc_invalidate_policy(struct esc_fs *fs, struct esc_entry *policy_owner);
/* For the main thread. Has the kernel drop a directory's name, and what is unused beneath it. */
void esc_invalidate_name(struct esc_fs *fs, struct esc_entry *directory);
