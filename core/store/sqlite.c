#include "core/store/sqlite.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/file.h"
#include "core/base/thread.h"
#include "core/store/change_counter.h"
#include "core/store/sql.h"

#define DATABASE "/store.db"

enum {
	SCHEMA_VERSION = 1, /* kept in user_version */
	FEED_LENGTH = 1024  /* positions that the feed remembers */
};

static const char tables[] =
	"CREATE TABLE item (key BLOB NOT NULL UNIQUE, version INTEGER NOT NULL, value BLOB NOT "
	"NULL);"
	"CREATE TABLE feed (position INTEGER, key BLOB, PRIMARY KEY (position, key)) WITHOUT ROWID;"
	"CREATE TABLE clock (version INTEGER NOT NULL, position INTEGER NOT NULL);"
	"INSERT INTO clock VALUES (0, 1);"
	"PRAGMA user_version = 1;";

struct sqlite_store {
	struct esc_store store;
	char *database;
	/* Two connections, so that no read waits for a flush to disk. The writer stays closed while
	 * the disk has been full or read-only ever since the store was opened. */
	struct esc_sql reader, writer;
	struct esc_change_counter change_counter;
};

struct clock {
	uint64_t version;  /* counts commits */
	uint64_t position; /* counts announced commits */
};

/* SQLite has no checksums, and one flipped bit could move a tag or widen a mode. So an item's
 * version carries a checksum of its key and value. It is no defence against whoever can write the
 * file. A version that is a plain count of commits, as older stores have, is not checked.
 * From the top bit: 0 for SQLite's sign, 1, the low bits of the count of commits, the checksum. */
#define HAS_CHECKSUM (UINT64_C(1) << 62)
#define CHECKSUM_BITS 32
#define PLAIN_COUNT_MAX (UINT64_C(1) << 48)

static uint64_t checksummed_version(uint64_t commit, struct esc_str key, struct esc_str value) {
	struct esc_digest of_key = esc_digest_of(key), of_value = esc_digest_of(value);
	uint64_t version = commit;
	for (int i = 0; i < CHECKSUM_BITS / 8; i++)
		version = version << 8 | (of_key.bytes[i] ^ of_value.bytes[i]);
	return HAS_CHECKSUM | version % HAS_CHECKSUM;
}

static bool fails_checksum(const struct esc_item *item) {
	return item->version > PLAIN_COUNT_MAX &&
	       item->version !=
		       checksummed_version(item->version >> CHECKSUM_BITS, item->key, item->value);
}

static struct sqlite_store *sqlite_of(struct esc_store *store) {
	return (struct sqlite_store *)store;
}

static int finish(int rc, const struct esc_arena *arena, struct esc_err *err) {
	return rc >= 0 && arena->exhausted ? esc_fail_memory(err) : ESC_MIN(rc, 0);
}

/* Keys are text, so none that starts with the prefix sorts after this. */
static struct esc_str prefix_end(struct esc_str prefix, struct esc_arena *arena) {
	return esc_arena_printf(arena, "%.*s\xff", (int)prefix.len, prefix.ptr);
}

static int get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
	       struct esc_item *ret, struct esc_err *err) {
	struct esc_sql *sql = &sqlite_of(store)->reader;
	ESC_LOCKED(&sql->mutex);
	ESC_QUERY(query) = { .sql = sql,
			     .text = "SELECT version, value FROM item WHERE key = ?1",
			     .blobs = { key } };
	int rc = esc_query_step(&query, err);
	*ret = (struct esc_item){ .key = key };
	if (rc > 0) {
		ret->version = esc_query_integer(&query, 0);
		ret->value = esc_query_blob(&query, 1, arena);
		ret->is_damaged = fails_checksum(ret);
	}
	return finish(rc, arena, err);
}

static int scan(struct esc_store *store, const struct esc_scan *scan, struct esc_arena *arena,
		struct esc_items *ret, struct esc_err *err) {
	struct esc_sql *sql = &sqlite_of(store)->reader;
	ESC_LOCKED(&sql->mutex);
	ESC_QUERY(query) = {
		.sql = sql,
		.text = "SELECT key, version, CASE WHEN ?4 THEN NULL ELSE value END FROM item "
			"WHERE key > ?1 AND key < ?2 ORDER BY key LIMIT ?3",
		.blobs = { scan->after.len ? scan->after : scan->prefix,
			   prefix_end(scan->prefix, arena) },
		.integers = { scan->limit ? (int64_t)scan->limit : -1, scan->keys_only },
	};
	*ret = (struct esc_items){ 0 };
	int rc;
	while ((rc = esc_query_step(&query, err)) > 0 && !arena->exhausted) {
		struct esc_item item = {
			.key = esc_query_blob(&query, 0, arena),
			.version = esc_query_integer(&query, 1),
			.value = esc_query_blob(&query, 2, arena),
		};
		item.is_damaged = !scan->keys_only && fails_checksum(&item);
		ESC_APPEND(arena, ret->items, ret->count, item);
	}
	return finish(rc, arena, err);
}

static int read_clock(struct esc_sql *sql, struct clock *ret, struct esc_err *err) {
	ESC_QUERY(query) = { .sql = sql, .text = "SELECT version, position FROM clock" };
	int rc = esc_query_step(&query, err);
	if (rc <= 0)
		return rc < 0 ? rc : esc_fail(err, -EIO, "the store is damaged: it has no clock");
	*ret = (struct clock){ .version = esc_query_integer(&query, 0),
			       .position = esc_query_integer(&query, 1) };
	return 0;
}

static int check_guard(struct esc_sql *sql, const struct esc_guard *guard, struct esc_err *err) {
	ESC_QUERY(query) = { .sql = sql,
			     .text = "SELECT version FROM item WHERE key = ?1",
			     .blobs = { guard->key } };
	int rc = esc_query_step(&query, err);
	if (rc < 0)
		return rc;
	return guard->version == (rc ? esc_query_integer(&query, 0) : 0) ? 0 : ESC_CAS_FAILED;
}

static int apply(struct esc_sql *sql, const struct esc_write *write, const struct clock *next,
		 struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_query query = { .sql = sql,
				   .blobs = { write->key, write->value },
				   .integers = { (int64_t)next->version,
						 (int64_t)next->position } };
	switch (write->kind) {
	case ESC_PUT:
		query.text = "INSERT OR REPLACE INTO item VALUES (?1, ?3, ?2)";
		query.integers[0] =
			(int64_t)checksummed_version(next->version, write->key, write->value);
		break;
	case ESC_REMOVE:
		query.text = "DELETE FROM item WHERE key = ?1";
		break;
	case ESC_REMOVE_PREFIX:
		query.text = "DELETE FROM item WHERE key >= ?1 AND key < ?2";
		query.blobs[1] = prefix_end(write->key, &arena);
		break;
	}
	int rc = finish(esc_query_run(query, err), &arena, err);
	if (rc < 0 || !write->announced)
		return rc;
	query.text = "INSERT OR IGNORE INTO feed VALUES (?4, ?1)";
	return esc_query_run(query, err);
}

static int transact(struct sqlite_store *self, const struct esc_commit *commit, size_t *ret_guard,
		    struct esc_err *err) {
	struct esc_sql *sql = &self->writer;
	struct clock clock = { 0 };
	int rc = read_clock(sql, &clock, err);
	for (size_t i = 0; rc == 0 && i < commit->guard_count; i++) {
		const struct esc_guard *guard = &commit->guards[i];
		if (guard->key.len)
			rc = check_guard(sql, guard, err);
		else if (guard->version != clock.position)
			rc = ESC_CAS_FAILED;
		*ret_guard = i;
	}
	clock.version++;
	clock.position += esc_commit_announces(commit);
	for (size_t i = 0; rc == 0 && i < commit->write_count; i++)
		rc = apply(sql, &commit->writes[i], &clock, err);
	if (rc == 0)
		rc = esc_query_run(
			(struct esc_query){
				.sql = sql,
				.text = "UPDATE clock SET version = ?3, position = ?4",
				.integers = { (int64_t)clock.version, (int64_t)clock.position } },
			err);
	if (rc == 0)
		rc = esc_query_run(
			(struct esc_query){ .sql = sql,
					    .text = "DELETE FROM feed WHERE position <= ?3",
					    .integers = { (int64_t)clock.position - FEED_LENGTH } },
			err);
	if (rc < 0)
		return rc;

	/* A commit that announces nothing still corrects a counter that an interrupted writer left
	 * ahead. */
	ESC_FD(change_counter) = -1;
	if (esc_commit_announces(commit) ||
	    !esc_change_counter_shows(&self->change_counter, clock.position)) {
		change_counter = esc_change_counter_set(&self->change_counter, clock.position, err);
		if (change_counter < 0)
			return change_counter;
	}
	rc = esc_sql_script(sql, "COMMIT", err);
	if (rc == 0 && change_counter >= 0)
		esc_change_counter_confirm(change_counter, clock.position);
	return rc;
}

static void roll_back(struct esc_sql *sql) {
	if (sql->db && !sqlite3_get_autocommit(sql->db))
		(void)esc_sql_script(sql, "ROLLBACK", &(struct esc_err){ 0 });
}

/* Returns the version of the schema, which is 0 in a new database. */
static int read_schema_version(struct esc_sql *sql, struct esc_err *err) {
	ESC_QUERY(query) = { .sql = sql, .text = "PRAGMA user_version" };
	int rc = esc_query_step(&query, err);
	if (rc < 0)
		return rc;
	uint64_t schema = esc_query_integer(&query, 0);
	if (schema > SCHEMA_VERSION)
		return esc_fail(err, -ENOTSUP,
				"the store was written by a newer escfs; upgrade to use it");
	return (int)schema;
}

static int make_tables(struct sqlite_store *self, struct esc_err *err) {
	struct esc_sql *sql = &self->writer;
	int rc = read_schema_version(sql, err);
	if (rc != 0)
		return ESC_MIN(rc, 0);
	ESC_SQL_LOCK(lock) = esc_sql_lock(self->change_counter.path, err);
	rc = lock < 0 ? lock : esc_sql_script(sql, "BEGIN IMMEDIATE", err);
	if (rc == 0)
		rc = read_schema_version(sql, err); /* another process may have been quicker */
	if (rc == 0)
		rc = esc_sql_script(sql, tables, err);
	return rc < 0 ? rc : esc_sql_script(sql, "COMMIT", err);
}

/* SQLite would open a database that it cannot write, and blame the journal's absence. */
static int check_writable(const char *database, struct esc_err *err) {
	if (faccessat(AT_FDCWD, database, W_OK, AT_EACCESS) == 0)
		return 0;
	int rc = esc_fail_errno(err, "cannot use the store %s", ESC_QUOTE_TEXT(database));
	return rc == -EROFS ? rc : -EIO;
}

/* Opens both connections. On a full or read-only disk it fails, but leaves the reader open if the
 * database can be read. */
static int open_connections(struct sqlite_store *self, struct esc_err *err) {
	int rc = check_writable(self->database, err);
	if (rc == 0)
		rc = esc_sql_open(&self->writer, self->database, err);
	if (rc == 0)
		rc = make_tables(self, err);
	if (rc == 0)
		rc = esc_sql_open(&self->reader, self->database, err);
	if (rc == 0)
		return 0;
	esc_sql_close(&self->writer);
	esc_sql_close(&self->reader);
	struct esc_err ignored = { 0 };
	if ((rc != -ENOSPC && rc != -EROFS) ||
	    esc_sql_open_read_only(&self->reader, self->database, &ignored) < 0 ||
	    read_schema_version(&self->reader, &ignored) <= 0)
		esc_sql_close(&self->reader);
	return rc == -EROFS ? -EIO : rc;
}

/* The reader is opened anew too: a process's connections share the journal's index, which the
 * reader has mapped read-only. */
static int open_writer(struct sqlite_store *self, struct esc_err *err) {
	ESC_LOCKED(&self->reader.mutex);
	if (self->reader.db && !sqlite3_get_autocommit(self->reader.db)) /* a snapshot */
		return esc_fail(err, -EIO,
				"cannot write to the store %s: its disk is full or read-only",
				ESC_QUOTE_TEXT(self->database));
	esc_sql_close(&self->reader);
	return open_connections(self, err);
}

static int commit(struct esc_store *store, const struct esc_commit *commit, size_t *ret_guard,
		  struct esc_err *err) {
	struct sqlite_store *self = sqlite_of(store);
	ESC_LOCKED(&self->writer.mutex);
	int rc = self->writer.db ? 0 : open_writer(self, err);
	if (rc < 0)
		return rc;
	ESC_SQL_LOCK(lock) = esc_sql_lock(self->change_counter.path, err);
	rc = lock < 0 ? lock : esc_sql_script(&self->writer, "BEGIN IMMEDIATE", err);
	if (rc == 0)
		rc = transact(self, commit, ret_guard, err);
	roll_back(&self->writer);
	return rc;
}

static bool has_changed(struct esc_store *store, uint64_t position) {
	return position == 0 ||
	       !esc_change_counter_shows(&sqlite_of(store)->change_counter, position);
}

static int read_feed(struct esc_sql *sql, uint64_t since, struct esc_arena *arena,
		     struct esc_changed_keys *ret, struct esc_err *err) {
	struct clock clock;
	int rc = read_clock(sql, &clock, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_changed_keys){
		.position = clock.position,
		.everything = since == 0 || since > clock.position ||
			      clock.position - since > FEED_LENGTH,
	};
	if (ret->everything)
		return 0;
	ESC_QUERY(query) = { .sql = sql,
			     .text = "SELECT DISTINCT key FROM feed WHERE position > ?3",
			     .integers = { (int64_t)since } };
	while ((rc = esc_query_step(&query, err)) > 0 && !arena->exhausted)
		ESC_APPEND(arena, ret->keys, ret->count, esc_query_blob(&query, 0, arena));
	return finish(rc, arena, err);
}

static int changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		   struct esc_changed_keys *ret, struct esc_err *err) {
	struct esc_sql *sql = &sqlite_of(store)->reader;
	ESC_LOCKED(&sql->mutex);
	int rc = esc_sql_script(sql, "BEGIN", err);
	if (rc == 0)
		rc = read_feed(sql, since, arena, ret, err);
	roll_back(sql);
	return rc;
}

static int watch(struct esc_store *store, struct esc_err *err) {
	return esc_change_counter_watch(&sqlite_of(store)->change_counter, err);
}

/* Reads the whole database. Returns 1, 0 or -errno. */
static int passes_integrity_check(struct esc_sql *sql, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_QUERY(check) = { .sql = sql, .text = "PRAGMA integrity_check(1)" };
	int rc = esc_query_step(&check, err);
	return rc <= 0 ? rc : esc_str_is(esc_query_blob(&check, 0, &arena), "ok");
}

/* Leaves the reader in a transaction, which lasts until it is closed. */
static int snapshot(struct esc_store *store, struct esc_err *err) {
	struct esc_sql *sql = &sqlite_of(store)->reader;
	ESC_LOCKED(&sql->mutex);
	/* The first read fixes what the transaction sees. A damaged index would hide items. */
	int rc = esc_sql_script(sql, "BEGIN", err);
	if (rc == 0)
		rc = passes_integrity_check(sql, err);
	if (rc != 0)
		return ESC_MIN(rc, 0);
	return esc_fail(
		err, -EIO,
		"the store's database is damaged; if `escfs check --repair` cannot mend it, "
		"restore an earlier backup");
}

static void destroy(struct esc_store *store) {
	struct sqlite_store *self = sqlite_of(store);
	esc_sql_close(&self->reader);
	esc_sql_close(&self->writer);
	esc_change_counter_close(&self->change_counter);
	free(self->database);
	free(self);
}

/* SQLite gives its journals the mode of the database, so the database is created here. open() will
 * not do: closing any descriptor of the file would drop this process's locks on it. */
static int make_files(const char *directory, const char *database, struct esc_err *err) {
	int rc = esc_filesystem_check_local(directory, err);
	if (rc == 0)
		rc = esc_dir_make(directory, err);
	if (rc < 0 || faccessat(AT_FDCWD, database, R_OK, AT_EACCESS) == 0)
		return rc;
	if (errno != ENOENT)
		return esc_fail(err, -EIO, "cannot use the store %s: %s", ESC_QUOTE_TEXT(directory),
				strerror(errno));
	if (esc_dir_is_empty(directory) > 0)
		(void)chmod(directory, 0700);
	if (mknod(database, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		return esc_fail_errno(err, "cannot use the store %s", ESC_QUOTE_TEXT(directory));
	return esc_dir_sync(directory, err);
}

/* SQLite takes a damaged journal for a short one, and an emptied database for a new one. */
static int check_nothing_lost(struct sqlite_store *self, struct esc_err *err) {
	uint64_t confirmed = esc_change_counter_confirmed(&self->change_counter);
	struct clock clock = { 0 };
	int rc = read_clock(&self->reader, &clock, err);
	if (rc < 0 || clock.position >= confirmed)
		return rc;
	return esc_fail(
		err, -EIO,
		"the store is damaged: its latest changes are lost; restore a backup to a new "
		"directory or, to go on without them, stop all that uses it and remove %s",
		ESC_QUOTE_TEXT(self->change_counter.path));
}

int esc_sqlite_open(const char *directory, struct esc_store **ret, struct esc_err *err) {
	static const struct esc_store_ops ops = { .get = get,
						  .scan = scan,
						  .commit = commit,
						  .has_changed = has_changed,
						  .changes = changes,
						  .watch = watch,
						  .destroy = destroy,
						  .snapshot = snapshot,
						  .space = esc_store_no_quota,
						  .compact = esc_store_unsupported };
	struct sqlite_store *self = malloc(sizeof(*self));
	char *database;
	if (!self || asprintf(&database, "%s" DATABASE, directory) < 0) {
		free(self);
		return esc_fail_memory(err);
	}
	*self = (struct sqlite_store){
		.store.ops = &ops,
		.database = database,
		.reader.mutex = PTHREAD_MUTEX_INITIALIZER,
		.writer.mutex = PTHREAD_MUTEX_INITIALIZER,
	};

	int rc = make_files(directory, database, err);
	if (rc == 0)
		rc = esc_change_counter_open(&self->change_counter, directory, err);
	if (rc == 0)
		rc = open_connections(self, err);
	if (rc < 0 && self->reader.db) {
		esc_err_clear(err);
		rc = 0;
	}
	if (rc == 0)
		rc = check_nothing_lost(self, err);
	if (rc < 0) {
		destroy(&self->store);
		return rc;
	}
	*ret = &self->store;
	return 0;
}

bool esc_sqlite_exists(const char *directory) {
	ESC_ARENA(arena);
	return access(esc_arena_printf(&arena, "%s" DATABASE, directory).ptr, F_OK) == 0 ||
	       errno != ENOENT;
}

int esc_sqlite_reindex(const char *directory, struct esc_err *err) {
	if (!esc_sqlite_exists(directory))
		return 0;
	ESC_ARENA(arena);
	const char *database = esc_arena_printf(&arena, "%s" DATABASE, directory).ptr,
		   *change_counter = esc_arena_printf(&arena, "%s/changes", directory).ptr;
	ESC_AUTO(esc_sql_close) struct esc_sql sql = { .mutex = PTHREAD_MUTEX_INITIALIZER };
	int rc =
		arena.exhausted ? esc_fail_memory(err) : esc_filesystem_check_local(directory, err);
	if (rc == 0)
		rc = esc_sql_open(&sql, database, err);
	if (rc == 0)
		rc = passes_integrity_check(&sql, err);
	if (rc != 0)
		return ESC_MIN(rc, 0);
	ESC_SQL_LOCK(lock) = esc_sql_lock(change_counter, err);
	rc = lock < 0 ? lock : esc_sql_script(&sql, "REINDEX", err);
	return rc < 0 ? rc : 1;
}
