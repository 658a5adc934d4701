/* escfs mount and unmount. */
#include <stdlib.h>
#include <syslog.h>

#include "client/cli/common/client.h"
#include "client/os/daemon.h"
#include "client/os/report.h"
#include "client/providers/rotators/role.h"
#include "core/base/debug.h"
#include "core/base/secure.h"
#include "core/service/rotation/schedule.h"
#include "fs/daemon/mountpoint.h"
#include "fs/mount.h"

static const struct esc_flag_spec foreground_flag = {
	.name = "foreground",
	.letter = 'f',
	.help = "stay in the foreground, and log to standard error"
};
static const struct esc_flag_spec options_flag = {
	.name = "options",
	.letter = 'o',
	.value = "OPTS",
	.help = "such as root=ORG/PROJECT/ENV@TAG,uid=999 or ttl=30s,stale=10m",
	.choices = "allow_other|audit=strict|audit=lossy|debug|gid=|nodebug|offline=|ro|root=|"
		   "stale=|ttl=|uid=",
	.repeatable = true
};
static const struct esc_flag_spec reload_flag = {
	.name = "reload",
	.help = "move the mount on DIR to this binary and the present configuration"
};
/* How a supervisor runs this program again. Other versions do, so it must stay as it is. */
static const struct esc_flag_spec worker_flag = { .name = "worker" };

struct worker {
	struct esc_cli *cli;
	struct esc_client client;
	struct esc_scheduler *scheduler;
};

static int begin_serving(void *context, struct esc_err *err) {
	struct worker *worker = context;
	if (!esc_cli_switch(worker->cli, &foreground_flag))
		esc_daemon_detach();
	if (!worker->client.settings.traits.needs_scheduler)
		return 0;
	return esc_scheduler_start(worker->client.service, &worker->scheduler, err);
}

static void debug_to_syslog(const char *line) {
	openlog("escfs", LOG_PID, LOG_DAEMON);
	syslog(LOG_INFO, "%s", line);
}

static int work(struct esc_cli *cli, struct esc_mount_options *options, struct esc_err *err) {
	struct worker worker = { .cli = cli,
				 .client = { .leases = options->leases,
					     .offline = options->offline,
					     .report = options->report } };
	options->directory = cli->operands[0];
	if (options->debug)
		esc_debug_sink =
			esc_cli_switch(cli, &foreground_flag) ? esc_report_log : debug_to_syslog;
	esc_pg_unset_variables();
	bool is_first = false;
	int rc = esc_mount_begin_work(&is_first, err);
	/* A store that vanishes under a mount must not be replaced by an empty one. */
	worker.client.may_make = is_first && !options->is_read_only;
	if (rc == 0)
		rc = esc_client_open(&worker.client, cli, err);
	if (rc == 0 && worker.client.conn)
		worker.client.conn->reuse_time =
			ESC_MAX(ESC_MIN(options->leases.ttl, INT64_MAX / 2) +
					ESC_MIN(options->offline, INT64_MAX / 2),
				1);
	if (rc == 0)
		rc = esc_client_start_service(&worker.client, true, err);
	if (rc == 0)
		rc = esc_mount_work(&(struct esc_worker_args){ .options = options,
							       .service = worker.client.service,
							       .mounter = &worker.client.caller,
							       .serving = begin_serving,
							       .context = &worker },
				    err);
	esc_scheduler_stop(&worker.scheduler);
	esc_client_done(&worker.client);
	return rc;
}

/* Every worker gets the same store and the same folder of settings, wherever it starts. */
static int list_worker_arguments(struct esc_cli *cli, const char *directory, const char *list,
				 const char *const **ret, struct esc_err *err) {
	struct esc_settings settings;
	int rc = esc_settings_read(cli, &settings, err);
	if (rc != 0)
		return rc;
	const char *arguments[] = { "escfs",
				    "mount",
				    directory,
				    "--worker",
				    esc_cli_switch(cli, &foreground_flag) ? "--foreground"
									  : "--foreground=false",
				    "--store",
				    settings.store,
				    "-o",
				    list,
				    NULL };
	void *kept = esc_arena_array(&cli->arena, 1, sizeof(arguments));
	if (!kept || setenv(ESC_CONFIG_VARIABLE, settings.folder, true) < 0)
		return esc_fail_memory(err);
	*ret = memcpy(kept, arguments, sizeof(arguments));
	return 0;
}

static int supervise(struct esc_cli *cli, struct esc_mount_options options, const char *list,
		     struct esc_err *err) {
	char directory[PATH_MAX];
	struct esc_daemon daemon = esc_daemon_take_environment();
	options.directory = directory;
	struct esc_supervisor_args supervision = { .options = &options,
						   .ready = esc_daemon_ready,
						   .context = &daemon };
	int rc = esc_mountpoint_prepare(cli->operands[0], options.root[0], directory, err);
	if (rc == 0)
		rc = list_worker_arguments(cli, directory, list, &supervision.worker_arguments,
					   err);
	bool in_background = !esc_cli_switch(cli, &foreground_flag);
	if (rc < 0 || (in_background && (rc = esc_daemon_start(&daemon, err)) <= 0))
		return rc;
	rc = esc_mount_supervise(&supervision, err);
	if (rc < 0 && in_background)
		esc_daemon_log(err->msg);
	return rc;
}

/* Gives them as one list too. */
static int read_options(struct esc_cli *cli, struct esc_mount_options *options,
			const char **ret_list, struct esc_err *err) {
	ESC_BUF(list);
	/* With --reload, -v is about this command, and must not outlast it. */
	if (esc_debug_is_on() && !esc_cli_switch(cli, &reload_flag))
		esc_buf_puts(&list, "debug");
	for (size_t i = 0; i < cli->flag_count; i++)
		if (cli->flags[i].spec == &options_flag)
			esc_buf_printf(&list, "%s%s", list.len ? "," : "", cli->flags[i].value);
	*ret_list = esc_buf_to_arena(&list, &cli->arena).ptr;
	if (cli->arena.exhausted)
		return esc_fail_memory(err);
	return esc_mount_options_parse(
		       options, *ret_list,
		       esc_cli_switch(cli, &reload_flag) ? ESC_AT_RELOAD : ESC_AT_MOUNT, err) < 0
		       ? ESC_USAGE
		       : 0;
}

static int mount(struct esc_cli *cli, struct esc_err *err) {
	esc_disable_coredumps();
	struct esc_mount_options options = esc_mount_defaults();
	options.report = esc_cli_switch(cli, &foreground_flag) ? esc_report_log : esc_daemon_log;
	const char *list;
	int rc = read_options(cli, &options, &list, err);
	if (esc_cli_switch(cli, &worker_flag)) {
		/* An older supervisor may have accepted options that this version refuses. */
		rc = rc == 0 ? work(cli, &options, err) : -EINVAL;
		if (rc < 0 && esc_mount_report_failure(err))
			esc_err_clear(err);
		return rc;
	}
	if (rc != 0)
		return rc;
	return esc_cli_switch(cli, &reload_flag)
		       ? esc_mountpoint_reload(cli->operands[0], list, err)
		       : supervise(cli, options, list, err);
}

static int unmount(struct esc_cli *cli, struct esc_err *err) {
	return esc_mountpoint_unmount(cli->operands[0], err);
}

const struct esc_command esc_mount_commands[] = {
	{ .words = "mount",
	  .operands = "DIR",
	  .summary = "Mount every environment on an empty directory",
	  .run = mount,
	  .flags = { &foreground_flag, &options_flag, &reload_flag, &worker_flag } },
	{ .words = "unmount", .operands = "DIR", .summary = "Unmount a directory", .run = unmount },
	{ 0 },
};
