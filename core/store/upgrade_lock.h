/* Tells whether an escfs that knows only format 1 has a store's directory open.
 *
 * Each process with a connection holds SQLite's read lock on a range of 510 bytes of the database.
 * A newer escfs gives up the last of them, and the rest protect it just as well. Whoever still
 * holds that byte is therefore older, or is not escfs. Unlike a list of processes, this works
 * across containers. The lock belongs to the process, so only one thread may use it at a time. */
#pragma once

#include "core/base/err.h"

/* Marks this process, which has the store open, as newer. Returns a descriptor for the calls below,
 * or -errno. It must stay open for as long as any connection does: closing a descriptor drops all
 * the locks that the process has on the file. */
int esc_upgrade_lock_open(const char *directory, struct esc_err *err);
/* Keeps every other process from opening the store. -EBUSY if an older one has it open. */
int esc_upgrade_lock_take(int fd, struct esc_err *err);
void esc_upgrade_lock_drop(int fd);
