/* escfs open. */
#include "client/cli/open/open.h"

const struct esc_flag_spec esc_flag_lifetime = { .name = "lifetime",
						 .letter = 'l',
						 .value = "DURATION",
						 .help = "what ${context.pulumi.openDuration} is" };
static const struct esc_flag_spec format_flag = {
	.name = "format",
	.letter = 'f',
	.value = "FORMAT",
	.help = ESC_K8S_SECRET ", " ESC_FORMAT_NAMES " (default: json)",
	.choices = ESC_FORMAT_CHOICES "|" ESC_K8S_SECRET
};
static const struct esc_flag_spec name_flag = { .name = "name",
						.value = "NAME",
						.help = "of the Secret, with " ESC_K8S_SECRET
							" (default: PROJECT-ENV)" };

static int open_reference(struct esc_cli *cli, struct esc_path path, struct esc_ref *ret_ref,
			  const struct esc_value **ret, struct esc_err *err) {
	const char *lifetime = esc_cli_value(cli, &esc_flag_lifetime, NULL);
	struct esc_open_args args = { .path = path };
	if (lifetime && !esc_duration_parse(esc_str_of(lifetime), &args.lifetime))
		return esc_fail(err, ESC_USAGE,
				"invalid lifetime %s; write a duration such as 2h, 1h30m or 90s",
				ESC_QUOTE_TEXT(lifetime));
	ESC_CLIENT(client);
	int rc = esc_reference_open(&client, cli, ret_ref, err);
	if (rc != 0)
		return rc;
	struct esc_open_result opened;
	args.ref = *ret_ref;
	rc = ESC_CLI_CALL(cli, client.conn, esc_open_op, &args, &opened, err);
	*ret = opened.value;
	return rc;
}

int esc_open_values(struct esc_cli *cli, struct esc_path path, const struct esc_value **ret,
		    struct esc_err *err) {
	struct esc_ref ref;
	return open_reference(cli, path, &ref, ret, err);
}

static int print_secret(struct esc_cli *cli, const char *path_text, struct esc_err *err) {
	struct esc_arena *arena = &cli->arena;
	const char *given = esc_cli_value(cli, &name_flag, NULL);
	if (given && esc_k8s_check_name(esc_str_of(given), err) < 0)
		return ESC_USAGE;
	struct esc_path path;
	struct esc_ref ref;
	const struct esc_value *root;
	int rc = esc_path_parse(arena, esc_str_of(path_text), &path, err);
	if (rc == 0)
		rc = open_reference(cli, path, &ref, &root, err);
	if (rc != 0)
		return rc;
	struct esc_str name =
		given ? esc_str_of(given)
		      : esc_k8s_name_of(arena, esc_str_of(esc_name_from(&ref.name, ESC_PROJECT)));
	const struct esc_value *value;
	rc = esc_output_find(arena, root, path, &value, err);
	if (rc < 0)
		return rc;
	if (esc_k8s_check_name(name, err) < 0)
		return esc_fail(err, ESC_USAGE, "give --name");
	ESC_BUF(text);
	rc = path.count ? esc_k8s_secret_of_tree(name, value, &text, err)
			: esc_k8s_secret_of_variables(name, root, &text, err);
	return rc < 0 ? rc : esc_print_buf(&text, err);
}

static int open_env(struct esc_cli *cli, struct esc_err *err) {
	const char *format = esc_cli_value(cli, &format_flag, "json");
	const char *path = cli->operand_count > 1 ? cli->operands[1] : "";
	if (strcmp(format, ESC_K8S_SECRET) == 0)
		return print_secret(cli, path, err);
	if (esc_cli_value(cli, &name_flag, NULL))
		return esc_fail(err, ESC_USAGE, "--name goes only with --format " ESC_K8S_SECRET);
	struct esc_output output;
	const struct esc_value *root;
	int rc = esc_output_choose(cli, format, path, &output, err);
	if (rc == 0)
		rc = esc_open_values(cli, output.path, &root, err);
	const struct esc_value *value;
	if (rc == 0)
		rc = esc_output_find(&cli->arena, root, output.path, &value, err);
	return rc != 0 ? rc : esc_output_print(&output, value, err);
}

const struct esc_command esc_open_commands[] = {
	{ .words = "open",
	  .alias = "env open",
	  .operands = "REF [PATH]",
	  .summary = "Print an environment's values, secrets included",
	  .run = open_env,
	  .flags = { &format_flag, &name_flag, &esc_flag_lifetime } },
	{ 0 },
};
