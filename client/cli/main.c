#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/common/io.h"
#include "client/cli/completion/complete.h"
#include "client/cli/mount/helper.h"
#include "client/os/report.h"
#include "core/base/debug.h"
#include "core/base/secure.h"

enum {
	EXIT_USAGE = 2
};

static int show_version(struct esc_cli *cli, struct esc_err *err) {
	(void)cli;
	return esc_print(ESC_STR("escfs " ESCFS_VERSION "\n"), err);
}

const struct esc_command esc_main_commands[] = {
	{ .words = "version", .summary = "Show the version", .run = show_version },
	{ .words = "env open-request",
	  .refusal =
		  "approval requests are not supported; the owner of an environment can share it "
		  "with `escfs env access`" },
	{ .words = "env webhook",
	  .refusal = "webhooks are not supported; `escfs audit` shows what has changed" },
	{ 0 },
};

/* Each file's table of commands, in the order of the help, with the page that describes them. */
#define COMMAND_FILES(X)                                                                           \
	X(esc_mount_commands, "escfs-mount(1)")                                                    \
	X(esc_status_commands, "escfs-mount(1)")                                                   \
	X(esc_open_commands, "escfs-open(1)")                                                      \
	X(esc_run_commands, "escfs-run(1)")                                                        \
	X(esc_eval_commands, "escfs-apply(1)")                                                     \
	X(esc_apply_commands, "escfs-apply(1)")                                                    \
	X(esc_get_commands, "escfs-open(1)")                                                       \
	X(esc_diff_commands, "escfs-open(1)")                                                      \
	X(esc_export_commands, "escfs-watch(1)")                                                   \
	X(esc_watch_commands, "escfs-watch(1)")                                                    \
	X(esc_save_commands, "escfs-edit(1)")                                                      \
	X(esc_set_commands, "escfs-edit(1)")                                                       \
	X(esc_rm_commands, "escfs-edit(1)")                                                        \
	X(esc_import_commands, "escfs-edit(1)")                                                    \
	X(esc_encrypt_commands, "escfs-edit(1)")                                                   \
	X(esc_ls_commands, "escfs-manage(1)")                                                      \
	X(esc_clone_commands, "escfs-manage(1)")                                                   \
	X(esc_flush_commands, "escfs-manage(1)")                                                   \
	X(esc_version_commands, "escfs-version(1)")                                                \
	X(esc_label_commands, "escfs-manage(1)")                                                   \
	X(esc_settings_commands, "escfs-manage(1)")                                                \
	X(esc_referrer_commands, "escfs-manage(1)")                                                \
	X(esc_access_commands, "escfs-access(1)")                                                  \
	X(esc_grant_commands, "escfs-access(1)")                                                   \
	X(esc_audit_commands, "escfs-audit(1)")                                                    \
	X(esc_provider_commands, "escfs-edit(1)")                                                  \
	X(esc_oidc_commands, "escfs-oidc(7)")                                                      \
	X(esc_rotate_commands, "escfs-rotation(7)")                                                \
	X(esc_schedule_commands, "escfs-rotation(7)")                                              \
	X(esc_login_commands, "escfs-login(1)")                                                    \
	X(esc_logout_commands, "escfs-login(1)")                                                   \
	X(esc_serve_commands, "escfs-serve(1)")                                                    \
	X(esc_token_commands, "escfs-token(1)")                                                    \
	X(esc_key_show_commands, "escfs-key(1)")                                                   \
	X(esc_key_rotate_commands, "escfs-key(1)")                                                 \
	X(esc_backup_commands, "escfs-backup(1)")                                                  \
	X(esc_restore_commands, "escfs-backup(1)")                                                 \
	X(esc_migrate_commands, "escfs-backup(1)")                                                 \
	X(esc_check_commands, "escfs-check(1)")                                                    \
	X(esc_upgrade_commands, "escfs-upgrade(1)")                                                \
	X(esc_completion_commands, "escfs(1)")                                                     \
	X(esc_main_commands, "escfs(1)")

#define DECLARE(table, page) extern const struct esc_command table[];
COMMAND_FILES(DECLARE)

/* Joins the tables into one. NULL if memory runs out. */
static const struct esc_command *all_commands(struct esc_arena *arena) {
#define ROW(table, page) { table, page },
	static const struct {
		const struct esc_command *table;
		const char *page;
	} files[] = { COMMAND_FILES(ROW) };
	size_t count = 0;
	for (size_t i = 0; i < ESC_COUNT(files); i++)
		for (const struct esc_command *row = files[i].table; row->words; row++)
			count++;
	struct esc_command *all = ESC_NEW(arena, struct esc_command, count + 1), *next = all;
	for (size_t i = 0; all && i < ESC_COUNT(files); i++)
		for (const struct esc_command *row = files[i].table; row->words; row++, next++) {
			*next = *row;
			next->page = files[i].page;
			next->operands = row->operands ? row->operands : "";
		}
	return all;
}

static int show_help(const struct esc_command *commands, const struct esc_cli *cli,
		     struct esc_err *err) {
	ESC_BUF(help);
	esc_help_write(&help, commands, cli);
	return esc_print_buf(&help, err);
}

/* Otherwise the store could be opened as standard output, and have secrets printed into it. */
static int fill_standard_descriptors(struct esc_err *err) {
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			return esc_fail_errno(err, "cannot open /dev/null");
	return 0;
}

/* What escfs lacks is refused as such, whatever else is wrong with the command line. */
static const char *refusal_of(const struct esc_cli *cli) {
	if (esc_cli_value(cli, &esc_flag_draft, NULL))
		return "drafts are not supported; leave out --draft, or try the change on a copy "
		       "made with `escfs env clone`";
	return cli->command ? cli->command->refusal : NULL;
}

static int run(char **args, struct esc_cli *cli, struct esc_err *err) {
	const struct esc_command *commands = all_commands(&cli->arena);
	if (!commands)
		return esc_fail_memory(err);
	if (*args && strcmp(*args, ESC_COMPLETE) == 0)
		return esc_complete(commands, args + 1, cli, err);
	static char help_flag[] = "--help";
	if (*args && strcmp(*args, "help") == 0)
		*args = help_flag;
	int rc = esc_args_parse(commands, args, cli, err);
	if (rc == -ENOMEM)
		return rc;
	const char *refusal = refusal_of(cli);
	if (refusal) {
		esc_err_clear(err);
		return esc_fail(err, -ENOTSUP, "%s", refusal);
	}
	bool wants_help = esc_cli_switch(cli, &esc_flag_help);
	if (!wants_help && cli->command && esc_cli_switch(cli, &esc_flag_version))
		return esc_fail(err, ESC_USAGE,
				"--version goes with no command; put -- before an operand that "
				"starts with a dash");
	if (wants_help || esc_cli_switch(cli, &esc_flag_version)) {
		esc_err_clear(err);
		return wants_help ? show_help(commands, cli, err) : show_version(cli, err);
	}
	if (!cli->command && (rc == 0 || cli->operand_count))
		return esc_help_unknown(commands, cli, err);
	if (rc == ESC_USAGE && cli->command)
		esc_buf_printf(&cli->diagnostics, "Usage: escfs %s [FLAGS] [--] %s\n",
			       cli->command->words, cli->command->operands);
	if (rc < 0 || !cli->command)
		return rc;
	if (esc_cli_switch(cli, &esc_flag_verbose))
		esc_debug_sink = esc_report_log;
	rc = esc_cli_read_output(cli, err);
	if (rc == 0)
		rc = cli->command->run(cli, err);
	if (rc == -ENOSYS && !err->msg[0])
		return esc_fail(
			err, rc,
			"`escfs %s` needs a store of escfs, and this is another ESC service",
			cli->command->words);
	return rc;
}

int main(int argc, char **argv) {
	struct esc_cli cli = { 0 };
	struct esc_err err = { 0 };
	esc_print_after(&cli.diagnostics);
	bool is_helper = argc > 0 && esc_is_mount_helper(argv[0]);
	int rc = esc_secure_process(&err);
	if (rc == 0)
		rc = fill_standard_descriptors(&err);
	if (rc == 0)
		rc = is_helper ? esc_mount_helper_run(argc, argv, &cli, &err)
			       : run(argv + (argc > 0), &cli, &err);
	esc_print_after(NULL);
	esc_report_diagnostics(&cli.diagnostics);
	if (rc < 0 && err.msg[0])
		esc_report_error(err.msg);
	esc_arena_done(&cli.arena);
	if (rc >= 0 || (is_helper && cli.status))
		return cli.status;
	return rc == ESC_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
