/* The store in a directory on this machine, kept by SQLite. store.h gives the rules for ownership
 * and threads. */
#pragma once

#include "core/store/store.h"

/* Makes the directory and an empty database if they are missing. On a full or read-only disk, a
 * store that exists opens for reading, and its commits fail until the disk takes them. */
int esc_sqlite_open(const char *directory, struct esc_store **ret, struct esc_err *err);
/* False only if esc_sqlite_open() would make a new database. */
bool esc_sqlite_exists(const char *directory);

/* Rebuilds the index if the database fails SQLite's integrity check, and then returns 1. The next
 * snapshot shows whether that was enough. */
int esc_sqlite_reindex(const char *directory, struct esc_err *err);

/* Refuses a directory that is, or would be made, on a network file system. SQLite's locks and the
 * memory that its processes share do not reach other hosts, so two of them would damage the store.
 */
int esc_filesystem_check_local(const char *directory, struct esc_err *err);
