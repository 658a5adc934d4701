/* The store that is a directory on this machine, kept by SQLite. */
#pragma once

#include "core/store/store.h"

/* Makes the directory and an empty database if they are missing. On a full or read-only disk, a
 * store that exists opens for reading, and its commits fail until the disk takes them. */
int esc_sqlite_open(const char *directory, struct esc_store **ret, struct esc_err *err);
/* False only if opening it would make a new database. */
bool esc_sqlite_exists(const char *directory);
