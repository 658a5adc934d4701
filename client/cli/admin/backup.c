/* escfs backup. */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/base/file.h"
#include "core/repo/backup/backup.h"
#include "core/repo/backup/frames.h"
#include "core/service/migrate/store_admin.h"

#define LAST_SOUND ".before-damage"

/* The event comes first, so the backup holds its own. Returns 1 if the store is damaged. */
static int write_to(struct esc_client *client, const char *path, int fd, struct esc_err *err) {
	int rc = esc_store_admin_record(client->service, &client->caller, "backup", path, err);
	if (rc > 0) { /* a full disk is when a backup is needed most */
		esc_report_warning("this backup is not in the audit log: %s", err->msg);
		esc_err_clear(err);
	}
	if (rc >= 0)
		rc = esc_backup_write(client->repo, esc_schedule_spell_author, fd, err);
	if (rc > 0)
		esc_report_warning(
			"the store is damaged, and so is this backup of it; run `escfs check`");
	return rc;
}

/* A mistyped path must not replace the master key, a device, or another store's backup. */
static int check_replaceable(struct esc_client *client, const char *path, struct esc_err *err) {
	struct stat status;
	if (lstat(path, &status) < 0 || (S_ISREG(status.st_mode) && !status.st_size))
		return 0;
	char start[sizeof(ESC_BACKUP_MAGIC)] = "";
	ESC_FD(fd) = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0 || pread(fd, start, sizeof(start) - 1, 0) <= 0 ||
	    strcmp(start, ESC_BACKUP_MAGIC) != 0)
		return esc_fail(err, -EEXIST,
				"%s exists and is not a backup; name another file, or - for "
				"standard output",
				ESC_QUOTE_TEXT(path));
	int rc = client->repo ? esc_backup_is_of(client->repo, fd, err) : 1;
	if (rc < 0)
		return esc_fail(err, rc, "cannot replace %s", ESC_QUOTE_TEXT(path));
	return rc ? 0
		  : esc_fail(err, -EEXIST,
			     "%s is a backup of another store than %s, or is damaged; name another "
			     "file, or remove that one",
			     ESC_QUOTE_TEXT(path), ESC_QUOTE_TEXT(client->settings.store));
}

/* The backup that is replaced may be the only sound copy of what is damaged. One that was kept
 * earlier stays, or the next night's backup would take its place. */
static int keep_earlier(const char *path, struct esc_err *err) {
	ESC_ARENA(arena);
	const char *kept = esc_arena_printf(&arena, "%s" LAST_SOUND, path).ptr;
	struct stat status;
	if (arena.exhausted)
		return esc_fail_memory(err);
	if (lstat(path, &status) < 0 || !status.st_size || lstat(kept, &status) == 0)
		return 0;
	if (link(path, kept) < 0 && rename(path, kept) < 0)
		return esc_fail_errno(err, "cannot keep the earlier backup as %s",
				      ESC_QUOTE_TEXT(kept));
	esc_report_warning("the earlier backup is kept as %s", ESC_QUOTE_TEXT(kept));
	return 0;
}

static int write_file(struct esc_client *client, const char *path, struct esc_err *err) {
	ESC_ARENA(arena);
	char *temporary = (char *)esc_arena_printf(&arena, "%s.XXXXXX", path).ptr;
	char *copy = (char *)esc_arena_copy(&arena, esc_str_of(path)).ptr;
	if (arena.exhausted)
		return esc_fail_memory(err);
	ESC_FD(fd) = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot create %s", ESC_QUOTE_TEXT(path));
	int rc = write_to(client, path, fd, err);
	if (rc > 0)
		rc = keep_earlier(path, err);
	if (rc == 0 && (fsync(fd) < 0 || rename(temporary, path) < 0))
		rc = esc_fail_errno(err, "cannot write %s", ESC_QUOTE_TEXT(path));
	if (rc == 0)
		return esc_dir_sync(dirname(copy), err);
	unlink(temporary);
	return rc;
}

static int back_up(struct esc_cli *cli, struct esc_err *err) {
	const char *path = cli->operands[0];
	bool is_output = strcmp(path, "-") == 0;
	if (is_output && isatty(STDOUT_FILENO))
		return esc_fail(err, ESC_USAGE,
				"a backup is not text; redirect it, or name a file");
	ESC_CLIENT(client);
	/* Check once before the store is open, since closing its database file would drop SQLite's
	 * locks. */
	int rc = is_output ? 0 : check_replaceable(&client, path, err);
	/* A mistyped store must not be made, and then replace a good backup. */
	if (rc == 0)
		rc = esc_client_peek_store(&client, cli, err);
	if (rc == 0 && !is_output)
		rc = check_replaceable(&client, path, err);
	if (rc == 0)
		rc = is_output ? write_to(&client, path, STDOUT_FILENO, err)
			       : write_file(&client, path, err);
	return ESC_MIN(rc, 0);
}

const struct esc_command esc_backup_commands[] = {
	{ .words = "backup",
	  .operands = "FILE",
	  .summary = "Write a copy of the whole store, while it is in use",
	  .run = back_up },
	{ 0 },
};
