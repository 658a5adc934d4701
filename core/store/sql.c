#include "core/store/sql.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/file.h"

enum {
	TIMEOUT_MS = 30000,
	/* SQLite's own back-off grows to 100 ms, which lets a rapid writer starve the others. */
	RETRY_MS = 1,
};

static int fail(const struct esc_sql *sql, struct esc_err *err) {
	if (!sql->db)
		return esc_fail(err, -EIO, "cannot use the store: it could not be opened");
	int code = sqlite3_errcode(sql->db);
	int cause =
		code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(sql->db) : 0;
	if (cause)
		esc_err_prefix(err, "%s", strerror(cause));
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		esc_err_prefix(err, "it is damaged; restore it from a backup");
	const char *path = sqlite3_db_filename(sql->db, "main");
	bool is_full = code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT;
	return esc_fail(err, is_full ? -ENOSPC : -EIO, "cannot use the store %s: %s",
			ESC_QUOTE_TEXT(path ? path : ""), sqlite3_errmsg(sql->db));
}

static int busy_wait(void *unused, int tries) {
	(void)unused;
	usleep(RETRY_MS * 1000);
	return tries < TIMEOUT_MS / RETRY_MS;
}

int esc_sql_script(struct esc_sql *sql, const char *script, struct esc_err *err) {
	return sqlite3_exec(sql->db, script, NULL, NULL, NULL) == SQLITE_OK ? 0 : fail(sql, err);
}

int esc_sql_lock(const char *path, struct esc_err *err) {
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	for (int tries = 0; fd >= 0; tries++) {
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return fd;
		if (errno != EWOULDBLOCK || !busy_wait(NULL, tries))
			break;
	}
	const char *cause = errno == EWOULDBLOCK ? "database is locked" : strerror(errno);
	esc_fd_close(&fd);
	return esc_fail(err, -EIO, "cannot lock %s: %s", ESC_QUOTE_TEXT(path), cause);
}

void esc_sql_unlock(int *lock) {
	if (*lock >= 0)
		flock(*lock, LOCK_UN); /* closing is not enough if another thread has forked */
	esc_fd_close(lock);
}

/* As a URI, which is the only way to pass SQLite options such as readonly_shm. */
static int open_database(struct esc_sql *sql, const char *path, const char *options,
			 struct esc_err *err) {
	ESC_BUF(uri);
	esc_buf_printf(&uri, "file:");
	for (const char *next = path; *next; next++)
		esc_buf_printf(&uri, "%%%02x", (unsigned char)*next);
	esc_buf_printf(&uri, "?%s", options);
	esc_buf_putc(&uri, '\0');
	if (uri.failed)
		return esc_fail_memory(err);
	if (sqlite3_open_v2(esc_buf_str(&uri).ptr, &sql->db,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI,
			    NULL) != SQLITE_OK)
		return fail(sql, err);
	sqlite3_busy_handler(sql->db, busy_wait, NULL);
	/* A reader needs the journal's files, and could not make them on a read-only disk. */
	sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){ 1 });
	return esc_sql_script(sql, "PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF;", err);
}

static int read_journal_mode(void *is_wal, int count, char **values, char **names) {
	(void)names;
	*(bool *)is_wal = count == 1 && values[0] && strcmp(values[0], "wal") == 0;
	return 0;
}

int esc_sql_open(struct esc_sql *sql, const char *path, struct esc_err *err) {
	int rc = open_database(sql, path, "mode=rw", err);
	if (rc < 0)
		return rc;

	/* Entering WAL mode skips the busy handler, so processes that make a store at once retry.
	 */
	bool is_wal = false;
	int result;
	int tries = 0;
	do
		result = sqlite3_exec(sql->db, "PRAGMA journal_mode = WAL", read_journal_mode,
				      &is_wal, NULL);
	while (result == SQLITE_BUSY && busy_wait(NULL, tries++));
	if (result != SQLITE_OK)
		return fail(sql, err);
	if (!is_wal)
		return esc_fail(
			err, -EIO,
			"cannot use the store %s: SQLite cannot keep a write-ahead log there",
			ESC_QUOTE_TEXT(path));
	return esc_sql_script(sql,
			      "PRAGMA synchronous = FULL;"
			      "PRAGMA secure_delete = ON;"
			      "PRAGMA journal_size_limit = 8388608;",
			      err);
}

int esc_sql_open_read_only(struct esc_sql *sql, const char *path, struct esc_err *err) {
	return open_database(sql, path, "mode=ro&readonly_shm=1", err);
}

void esc_sql_close(struct esc_sql *sql) {
	for (sqlite3_stmt *statement; sql->db && (statement = sqlite3_next_stmt(sql->db, NULL));)
		sqlite3_finalize(statement);
	sqlite3_close(sql->db);
	esc_map_done(&sql->statements);
	sql->db = NULL;
}

static int prepare(struct esc_query *query, struct esc_err *err) {
	struct esc_sql *sql = query->sql;
	struct esc_str text = esc_str_of(query->text);
	query->statement = esc_map_get(&sql->statements, text);
	if (query->statement)
		return 0;
	if (sqlite3_prepare_v2(sql->db, query->text, -1, &query->statement, NULL) != SQLITE_OK)
		return fail(sql, err);
	return esc_map_put(&sql->statements, text, query->statement) < 0 ? esc_fail_memory(err) : 0;
}

static int bind(struct esc_query *query, struct esc_err *err) {
	const int blobs = ESC_COUNT(query->blobs);
	for (int i = 0; i < sqlite3_bind_parameter_count(query->statement); i++) {
		int result;
		if (i < blobs) {
			struct esc_str blob = query->blobs[i];
			result = sqlite3_bind_blob64(query->statement, i + 1,
						     blob.len ? blob.ptr : "", blob.len,
						     SQLITE_STATIC);
		} else {
			result = sqlite3_bind_int64(query->statement, i + 1,
						    query->integers[i - blobs]);
		}
		if (result != SQLITE_OK)
			return fail(query->sql, err);
	}
	return 0;
}

int esc_query_step(struct esc_query *query, struct esc_err *err) {
	if (!query->statement) {
		int rc = prepare(query, err);
		if (rc == 0)
			rc = bind(query, err);
		if (rc < 0)
			return rc;
	}
	int result = sqlite3_step(query->statement);
	if (result != SQLITE_ROW && result != SQLITE_DONE)
		return fail(query->sql, err);
	return result == SQLITE_ROW;
}

int esc_query_run(struct esc_query query, struct esc_err *err) {
	int rc = esc_query_step(&query, err);
	esc_query_done(&query);
	return ESC_MIN(rc, 0);
}

uint64_t esc_query_integer(const struct esc_query *query, int column) {
	return (uint64_t)sqlite3_column_int64(query->statement, column);
}

struct esc_str esc_query_blob(const struct esc_query *query, int column, struct esc_arena *arena) {
	const char *bytes = sqlite3_column_blob(query->statement, column);
	size_t len = bytes ? (size_t)sqlite3_column_bytes(query->statement, column) : 0;
	return esc_arena_copy(arena, (struct esc_str){ bytes, len });
}

void esc_query_done(struct esc_query *query) {
	sqlite3_reset(query->statement);
	query->statement = NULL;
}
