/* escfs mount and unmount. */
#include "fs/mount.h"
#include "core/base/secure.h"

#include <stdio.h>
#include <unistd.h>

#include "client/cli/client.h"
#include "client/cli/daemon.h"
#include "client/providers/rotators/role.h"
#include "core/service/rotation/scheduler.h"
#include "fs/mountpoint.h"

static const struct esc_flag_spec foreground_flag = {
	"foreground", 'f', NULL, "stay in the foreground, and log to standard error"
};
static const struct esc_flag_spec options_flag = {
	"options", 'o', "OPTS", "such as ttl=30s,stale=10m,audit=lossy",
	"allow_other|audit=strict|audit=lossy|stale=|ttl="
};

static void log_to_terminal(const char *message) {
	fprintf(stderr, "escfs: %s\n", message);
}

static int serve(struct esc_cli *cli, const struct esc_mount_options *options,
		 struct esc_err *err) {
	ESC_CLIENT(client);
	client.leases = options->leases;
	esc_role_forget_variables();
	ESC_AUTO(esc_scheduler_stop) struct esc_scheduler *scheduler = NULL;
	int rc = esc_client_open(&client, cli, options->report, err);
	if (rc == 0)
		rc = esc_scheduler_start(client.service, &scheduler, err);
	return rc < 0 ? rc : esc_mount_serve(client.service, options, err);
}

static int serve_in_background(struct esc_cli *cli, struct esc_mount_options options,
			       struct esc_err *err) {
	struct esc_daemon daemon;
	int rc = esc_daemon_start(&daemon, err);
	if (rc <= 0)
		return rc;
	options.report = esc_daemon_log;
	options.ready = esc_daemon_ready;
	options.context = &daemon;
	rc = serve(cli, &options, err);
	if (rc < 0)
		esc_daemon_log(err->msg);
	return rc;
}

static int mount(struct esc_cli *cli, struct esc_err *err) {
	esc_secure_for_good();
	char directory[PATH_MAX];
	struct esc_mount_options options = esc_mount_defaults();
	options.directory = directory;
	options.report = log_to_terminal;
	for (size_t i = 0; i < cli->flag_count; i++)
		if (cli->flags[i].spec == &options_flag &&
		    esc_mount_options_parse(&options, cli->flags[i].value, err) < 0)
			return ESC_USAGE;
	int rc = esc_mountpoint_check(cli->operands[0], directory, err);
	if (rc < 0)
		return rc;
	return esc_cli_switch(cli, &foreground_flag) ? serve(cli, &options, err)
						     : serve_in_background(cli, options, err);
}

static int unmount(struct esc_cli *cli, struct esc_err *err) {
	return esc_mountpoint_unmount(cli->operands[0], err);
}

const struct esc_command esc_command_mount = {
	"mount", NULL, "DIR", "Mount every environment on an empty directory",
	1,       1,    mount, { &foreground_flag, &options_flag },
};

const struct esc_command esc_command_unmount = { "unmount", NULL, "DIR",  "Unmount a directory",
						 1,         1,    unmount };
