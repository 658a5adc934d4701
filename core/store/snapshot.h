/* The embedded store's snapshot. */
#pragma once

#include "core/store/sql.h"

/* Reads the whole database. Returns 1, 0 or -errno. */
int esc_sql_is_sound(struct esc_sql *sql, struct esc_err *err);
/* Leaves the connection in a read transaction, which lasts until it is closed. Fails if the
 * database is not sound. */
int esc_sql_snapshot(struct esc_sql *sql, struct esc_err *err);
