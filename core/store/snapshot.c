#include "core/store/snapshot.h"

#include "core/base/lock.h"

int esc_sql_snapshot(struct esc_sql *sql, struct esc_err *err) {
	ESC_LOCKED(&sql->mutex);
	/* It is the first read that fixes what the transaction sees. */
	return esc_sql_script(sql, "BEGIN; SELECT count(*) FROM sqlite_master", err);
}
