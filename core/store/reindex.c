#include "core/store/reindex.h"

#include "core/store/filesystem.h"
#include "core/store/snapshot.h"
#include "core/store/sqlite.h"

int esc_sqlite_reindex(const char *directory, struct esc_err *err) {
	if (!esc_sqlite_exists(directory))
		return 0;
	ESC_ARENA(arena);
	const char *database = esc_arena_printf(&arena, "%s/store.db", directory).ptr,
		   *change_counter = esc_arena_printf(&arena, "%s/changes", directory).ptr;
	ESC_AUTO(esc_sql_close) struct esc_sql sql = { .mutex = PTHREAD_MUTEX_INITIALIZER };
	int rc =
		arena.exhausted ? esc_fail_memory(err) : esc_filesystem_check_local(directory, err);
	if (rc == 0)
		rc = esc_sql_open(&sql, database, err);
	if (rc == 0)
		rc = esc_sql_is_sound(&sql, err);
	if (rc != 0)
		return ESC_MIN(rc, 0);
	ESC_SQL_LOCK(lock) = esc_sql_lock(change_counter, err);
	rc = lock < 0 ? lock : esc_sql_script(&sql, "REINDEX", err);
	return rc < 0 ? rc : 1;
}
