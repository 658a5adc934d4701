/* Mending the index of the store that is a directory. */
#pragma once

#include "core/base/err.h"

/* Builds the index anew if the database is not sound. Returns 1 if it did. Whether that was enough
 * shows at the next snapshot. */
int esc_sqlite_reindex(const char *directory, struct esc_err *err);
