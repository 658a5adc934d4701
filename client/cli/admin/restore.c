/* escfs restore. */
#include <fcntl.h>
#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/config/master_key.h"
#include "client/config/store.h"
#include "core/base/file.h"
#include "core/repo/backup/backup.h"
#include "core/service/migrate/store_admin.h"

static int open_master(void *context, struct esc_store *store, struct esc_master **ret,
		       struct esc_err *err) {
	struct esc_client *client = context;
	int rc = esc_master_open(&client->settings, store, false, &client->master, err);
	*ret = client->master;
	return rc;
}

static int fill(struct esc_cli *cli, const char *path, struct esc_err *err) {
	ESC_CLIENT(client);
	int rc = esc_client_need_store(cli, &client.settings, err);
	if (rc != 0)
		return rc;
	ESC_FD(fd) = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					    : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot read %s", ESC_QUOTE_TEXT(path));
	rc = esc_open_store(&client.settings, true, 0, &client.store, err);
	if (rc == 0)
		rc = esc_backup_restore(client.store, open_master, &client, fd, err);
	return rc < 0 ? esc_fail(err, rc, "cannot restore %s", ESC_QUOTE_TEXT(path)) : 0;
}

static int restore(struct esc_cli *cli, struct esc_err *err) {
	const char *path = cli->operands[0];
	int rc = fill(cli, path, err);
	if (rc != 0)
		return rc;
	ESC_CLIENT(client);
	rc = esc_client_peek(&client, cli, err);
	if (rc == 0)
		rc = esc_store_admin_record(client.service, &client.caller, "restore", path, err);
	return rc < 0 ? esc_fail(err, rc, "the store is restored, but its log does not say so") : 0;
}

const struct esc_command esc_restore_commands[] = {
	{ .words = "restore",
	  .operands = "FILE",
	  .summary = "Fill an empty store from a backup",
	  .run = restore },
	{ 0 },
};
