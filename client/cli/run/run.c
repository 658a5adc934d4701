#include "client/cli/run/run.h"

#include "client/cli/open/open.h"
#include "core/lang/value/merge.h"

static const struct esc_flag_spec interactive_flag = {
	.name = "interactive",
	.letter = 'i',
	.help = "leave the command the terminal, and hide no secret in its output"
};
static const struct esc_flag_spec watch_flag = {
	.name = "watch", .help = "restart the command when what it was given changes"
};

/* Each environment over those before it, as imports are merged. */
static int open_all(struct esc_cli *cli, const struct esc_value **ret, struct esc_err *err) {
	*ret = NULL;
	for (size_t cursor = 0; esc_cli_next_env(cli, &cursor);) {
		const struct esc_value *values;
		int rc = esc_open_values(cli, (struct esc_path){ 0 }, &values, err);
		if (rc != 0)
			return rc;
		*ret = esc_merge(&cli->arena, values, *ret);
	}
	return cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

static int run_once(struct esc_cli *cli, const char *path, bool hides_secrets,
		    struct esc_err *err) {
	ESC_AUTO(esc_launch_done)
	struct esc_launch launch = { .arena = &cli->arena, .child.path = path };
	int rc = open_all(cli, &launch.root, err);
	if (rc != 0)
		return rc;
	ESC_PRIVATE_DIR(dir);
	esc_launch_begin(&launch);
	rc = esc_files_write(&dir, launch.variables, &cli->arena, err);
	if (rc == 0)
		rc = esc_launch_finish(&launch, cli->operands + 1, cli->operand_count - 1, err);
	ESC_ARENA(mask_arena);
	struct esc_mask mask = { .arena = &mask_arena,
				 .secrets = launch.mask.secrets,
				 .count = launch.mask.count };
	if (rc == 0 && hides_secrets)
		rc = esc_launch_finish_mask(&mask, err);
	ESC_CHILD_MONITOR(monitor);
	if (rc == 0)
		rc = esc_child_monitor_open(&monitor, hides_secrets ? &mask : NULL, err);
	if (rc == 0)
		rc = esc_child_monitor_start(&monitor, &launch.child, err);
	return rc != 0 ? rc : esc_child_monitor_finish(&monitor, &cli->status, err);
}

static int find_and_run(struct esc_cli *cli, struct esc_err *err) {
	static const struct esc_flag_spec *const for_watching[] = { &esc_flag_signal,
								    &esc_flag_grace, &esc_flag_ttl,
								    &esc_flag_stale, NULL };
	if (cli->operand_count < 2)
		return esc_fail(err, ESC_USAGE, "no %s specified; write: escfs run REF -- COMMAND",
				cli->operand_count && !cli->starts_with_dashes ? "command"
									       : "environment");
	bool watches = esc_cli_switch(cli, &watch_flag);
	if (watches && esc_cli_value(cli, &esc_flag_lifetime, NULL))
		return esc_fail(err, ESC_USAGE, "--lifetime does not go with --watch");
	const char *path;
	int rc = watches ? 0 : esc_refuse_unwatched(cli, for_watching, err);
	if (rc == 0)
		rc = esc_child_find(cli->operands[1], &cli->arena, &path, err);
	if (rc == -ENOENT && !strchr(cli->operands[0], '/'))
		return esc_fail(err, rc,
				"the environment is missing, if %s is the command (write: escfs "
				"run REF -- COMMAND)",
				ESC_QUOTE_TEXT(cli->operands[0]));
	if (rc != 0)
		return rc;
	bool hides_secrets = !esc_cli_switch(cli, &interactive_flag);
	return (watches ? esc_run_watch : run_once)(cli, path, hides_secrets, err);
}

static bool is_command(struct esc_cli *cli, const char *word) {
	return esc_child_find(word, &cli->arena, &(const char *){ NULL }, &(struct esc_err){ 0 }) ==
	       0;
}

/* `run -- REF COMMAND` works. If it fails, it is more often the environment that was left out. */
static bool lacks_environment(struct esc_cli *cli) {
	const char *first = cli->operands[0];
	return cli->starts_with_dashes &&
	       (is_command(cli, first) ||
		(!strchr(first, '/') && !is_command(cli, cli->operands[1])));
}

static int run(struct esc_cli *cli, struct esc_err *err) {
	int rc = find_and_run(cli, err);
	if ((rc != -ENOENT && rc != -EINVAL && rc != -EACCES) || !lacks_environment(cli))
		return rc;
	esc_err_clear(err);
	return esc_fail(err, ESC_USAGE,
			"no environment specified: it is missing before --; write: escfs run REF "
			"-- COMMAND");
}

const struct esc_command esc_run_commands[] = {
	{ .words = "run",
	  .alias = "env run",
	  .operands = "REF -- COMMAND [ARG...]",
	  .summary = "Run a command with an environment's variables and files",
	  .run = run,
	  .flags = { &interactive_flag, &watch_flag, &esc_flag_signal, &esc_flag_grace,
		     &esc_flag_ttl, &esc_flag_stale, &esc_flag_lifetime, &esc_flag_envs },
	  .counts_own_operands = true },
	{ 0 },
};
