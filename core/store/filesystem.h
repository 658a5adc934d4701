/* Which file systems may hold a store. */
#pragma once

#include "core/base/err.h"

/* Refuses a directory that is, or would be made, on a network file system. SQLite's locks and the
 * memory that its processes share do not reach other hosts, so two of them would damage the store.
 */
int esc_filesystem_check_local(const char *directory, struct esc_err *err);
