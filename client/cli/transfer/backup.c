/* escfs backup. */
#include "core/local/copy/backup.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/client.h"
#include "client/cli/report.h"
#include "client/cli/transfer/commands.h"
#include "core/base/file.h"
#include "core/local/copy/frames.h"
#include "core/service/rotation/schedule_note.h"
#include "core/service/transfer/custody.h"

/* The event comes first, so the backup holds its own. */
static int write_to(struct esc_client *client, const char *path, int fd, struct esc_err *err) {
	int rc = esc_custody_record(client->service, &client->caller, "backup", path, err);
	if (rc > 0) { /* a full disk is when a backup is needed most */
		esc_report_warning("this backup is not in the audit log: %s", err->msg);
		esc_err_clear(err);
	}
	return rc < 0 ? rc : esc_backup_write(client->source, esc_schedule_spell_author, fd, err);
}

/* A slip of the hand must not replace the master key, the store or a device. */
static int check_replaceable(const char *path, struct esc_err *err) {
	struct stat status;
	if (lstat(path, &status) < 0 || (S_ISREG(status.st_mode) && !status.st_size))
		return 0;
	char start[sizeof(ESC_BACKUP_MAGIC)] = "";
	ESC_FD(fd) = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 &&
	    strcmp(start, ESC_BACKUP_MAGIC) == 0)
		return 0;
	return esc_fail(
		err, -EEXIST,
		"%s exists and is not a backup; name another file, or - for standard output",
		ESC_QUOTE_TEXT(path));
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
	int rc = is_output ? 0 : check_replaceable(path, err);
	if (rc == 0)
		rc = esc_client_need_store(cli, &client.settings, err);
	/* A mistyped store must not be made, and then replace a good backup. */
	if (rc == 0)
		rc = esc_client_peek(&client, cli, err);
	if (rc != 0)
		return rc;
	return is_output ? write_to(&client, path, STDOUT_FILENO, err)
			 : write_file(&client, path, err);
}

const struct esc_command esc_command_backup = {
	"backup", NULL, "FILE",  "Write a copy of the whole store, while it is in use",
	1,        1,    back_up,
};
