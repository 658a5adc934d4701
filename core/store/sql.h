/* One SQLite connection, set up for durability, whose statements are prepared once. The connection
 * owns the statements, and a query borrows its parameters. Hold `mutex` while using either. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "core/base/arena.h"
#include "core/base/err.h"
#include "core/base/map.h"

struct esc_sql {
	pthread_mutex_t mutex;
	sqlite3 *db;
	struct esc_map statements;
};

/* `sql` is zeroed or closed. Fails with -ENOSPC if the disk has no room for the journal's index. */
int esc_sql_open(struct esc_sql *sql, const char *path, struct esc_err *err);
/* Writes nothing to the disk. While it is open, no connection of this process can write. */
int esc_sql_open_read_only(struct esc_sql *sql, const char *path, struct esc_err *err);
/* Accepts a connection that is zeroed or failed to open. */
void esc_sql_close(struct esc_sql *sql);
/* Runs statements that take no parameters. */
int esc_sql_script(struct esc_sql *sql, const char *script, struct esc_err *err);

/* The lock that every process holds from BEGIN IMMEDIATE until COMMIT has returned. A commit may
 * end with a checkpoint, outside SQLite's own write lock, and SQLite before 3.51.3 can lose commits
 * if another connection writes meanwhile (its "WAL-reset bug"). The checkpoint on closing needs no
 * such lock, since only the last connection makes it.
 * `path` is a file beside the database. Returns a descriptor, or -errno. */
int esc_sql_lock(const char *path, struct esc_err *err);
void esc_sql_unlock(int *lock);

#define ESC_SQL_LOCK(name) ESC_AUTO(esc_sql_unlock) int name

/* One run of a statement. `text` is a literal. Its parameters are ?1 and ?2, which are blobs,
 * and ?3 and ?4, which are integers. */
struct esc_query {
	struct esc_sql *sql;
	const char *text;
	struct esc_str blobs[2];
	int64_t integers[2];
	sqlite3_stmt *statement;
};

#define ESC_QUERY(name) ESC_AUTO(esc_query_done) struct esc_query name

/* Returns 1 at a row, 0 at the end, or -errno. */
int esc_query_step(struct esc_query *query, struct esc_err *err);
/* For a statement that has no rows. */
int esc_query_run(struct esc_query query, struct esc_err *err);
uint64_t esc_query_integer(const struct esc_query *query, int column);
struct esc_str esc_query_blob(const struct esc_query *query, int column, struct esc_arena *arena);
void esc_query_done(struct esc_query *query);
