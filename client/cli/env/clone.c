/* escfs env clone. */
#include "client/cli/common/client.h"

static const struct esc_flag_spec history_flag = { .name = "preserve-history",
						   .help = "copy every revision" };
static const struct esc_flag_spec tags_flag = { .name = "preserve-rev-tags",
						.help = "with the history, copy its tags" };
static const struct esc_flag_spec labels_flag = { .name = "preserve-env-tags",
						  .help = "copy the environment tags" };
static const struct esc_flag_spec access_flag = { .name = "preserve-access",
						  .help = "copy the group, the mode and the ACL" };

/* The target's org and project, if left out, are those of the source. */
static int read_target(const char *text, const struct esc_name *from, struct esc_name *ret,
		       struct esc_err *err) {
	if (strpbrk(text, "@:"))
		return esc_fail(err, -EINVAL, "the clone command does not accept versions");
	enum esc_level kept = ESC_PROJECT;
	for (const char *at = text; *at && kept > ESC_ROOT; at++)
		kept -= *at == '/';
	*ret = esc_name_ancestor(from, kept);
	return esc_name_extend(ret, esc_str_of(text), err);
}

static int clone_env(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_clone_args args = {
		.history = esc_cli_switch(cli, &history_flag),
		.tags = esc_cli_switch(cli, &tags_flag),
		.labels = esc_cli_switch(cli, &labels_flag),
		.access = esc_cli_switch(cli, &access_flag),
	};
	int rc = esc_reference_open_name(&client, cli, &args.from, err);
	if (rc == 0)
		rc = read_target(cli->operands[1], &args.from, &args.to, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_clone_op, &args, NULL, err);
	return rc < 0 ? rc
		      : esc_printf(err, "Environment %s cloned into %s.\n", args.from.text,
				   args.to.text);
}

const struct esc_command esc_clone_commands[] = {
	{ .words = "env clone",
	  .operands = "REF [PROJECT/]NAME",
	  .summary = "Copy an environment within its org",
	  .run = clone_env,
	  .flags = { &history_flag, &tags_flag, &labels_flag, &access_flag } },
	{ 0 },
};
