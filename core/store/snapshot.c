#include "core/store/snapshot.h"

#include "core/base/lock.h"

int esc_sql_is_sound(struct esc_sql *sql, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_QUERY(check) = { .sql = sql, .text = "PRAGMA integrity_check(1)" };
	int rc = esc_query_step(&check, err);
	return rc <= 0 ? rc : esc_str_is(esc_query_blob(&check, 0, &arena), "ok");
}

int esc_sql_snapshot(struct esc_sql *sql, struct esc_err *err) {
	ESC_LOCKED(&sql->mutex);
	/* The first read fixes what the transaction sees. A damaged index would hide items. */
	int rc = esc_sql_script(sql, "BEGIN", err);
	if (rc == 0)
		rc = esc_sql_is_sound(sql, err);
	if (rc != 0)
		return ESC_MIN(rc, 0);
	return esc_fail(
		err, -EIO,
		"the store's database is damaged; if `escfs check --repair` cannot mend it, "
		"restore an earlier backup");
}
