#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/commands.h"
#include "client/cli/common/args.h"
#include "client/cli/common/help.h"
#include "client/cli/common/io.h"
#include "client/cli/common/report.h"
#include "client/cli/completion/complete.h"
#include "client/cli/mount/helper.h"
#include "core/base/debug.h"
#include "core/base/secure.h"

enum {
	EXIT_USAGE = 2
};

static int show_version(struct esc_cli *cli, struct esc_err *err) {
	(void)cli;
	return esc_print(ESC_STR("escfs " ESCFS_VERSION "\n"), err);
}

static const struct esc_command version = {
	.words = "version", .operands = "", .summary = "Show the version", .run = show_version
};

static const struct esc_command open_request = {
	.words = "env open-request",
	.refusal = "approval requests are not supported; the owner of an environment can share it "
		   "with `escfs env access`",
};
static const struct esc_command webhook = {
	.words = "env webhook",
	.refusal = "webhooks are not supported; `escfs audit` shows what has changed",
};

static const struct esc_command *const commands[] = {
	ESC_MOUNT_COMMANDS,
	ESC_SHOW_COMMANDS,
	ESC_FOLLOW_COMMANDS,
	ESC_EDIT_COMMANDS,
	ESC_MANAGE_COMMANDS,
	ESC_PROVIDER_COMMANDS,
	ESC_ROTATION_COMMANDS,
	ESC_ACCOUNT_COMMANDS,
	ESC_SERVE_COMMANDS,
	ESC_KEY_COMMANDS,
	ESC_TRANSFER_COMMANDS,
	&esc_command_completion,
	&version,
	&open_request,
	&webhook,
	NULL,
};

static int show_help(const struct esc_cli *cli, struct esc_err *err) {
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
		return wants_help ? show_help(cli, err) : show_version(cli, err);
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
