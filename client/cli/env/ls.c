/* escfs env ls. */
#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/model/user.h"

static const struct esc_flag_spec org_flag = {
	.name = "organization", .letter = 'o', .value = "ORG", .help = "list only this org"
};
static const struct esc_flag_spec project_flag = {
	.name = "project", .letter = 'p', .value = "PROJECT", .help = "list only this project"
};

struct list {
	const struct esc_cli *cli;

	struct esc_json_writer out; /* text output uses its buffer too */
	size_t count;
};

static bool has_part(const struct esc_name *name, enum esc_level level, const char *wanted) {
	struct esc_name ancestor = esc_name_ancestor(name, level);
	return !wanted || strcmp(esc_name_from(&ancestor, level), wanted) == 0;
}

static void add(struct list *list, const struct esc_name *name, enum esc_level from) {
	if (!has_part(name, ESC_ORG, esc_cli_value(list->cli, &org_flag, NULL)) ||
	    !has_part(name, ESC_PROJECT, esc_cli_value(list->cli, &project_flag, NULL)))
		return;
	list->count++;
	if (list->cli->json)
		esc_out_text(&list->out, NULL, esc_name_from(name, from));
	else
		esc_buf_printf(list->out.buf, "%s\n", esc_name_from(name, from));
}

static int print(struct list *list, const struct esc_name *names, size_t count, const char *login,
		 struct esc_err *err) {
	if (list->cli->json)
		esc_out_open_list(&list->out, "environments");
	/* The user's own environments come first, and without the org. */
	for (size_t i = 0; i < count; i++)
		if (has_part(&names[i], ESC_ORG, login))
			add(list, &names[i], ESC_PROJECT);
	for (size_t i = 0; i < count; i++)
		if (!has_part(&names[i], ESC_ORG, login))
			add(list, &names[i], ESC_ORG);
	if (list->cli->json)
		esc_out_close_list(&list->out);
	return esc_print_buf(list->out.buf, err);
}

static int list_envs(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_BUF(text);
	struct esc_env_list names = { 0 };
	struct esc_err damage = { 0 };
	int rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = esc_list_accept(ESC_CLI_CALL(cli, client.conn, esc_list_op, NULL, &names, err),
				     &damage, err);
	if (rc != 0)
		return rc;
	struct list list = { .cli = cli, .out = { .buf = &text } };
	rc = print(&list, names.items, names.count, client.conn->login, err);
	/* A project is listed whole or not at all. */
	if (!damage.msg[0] || !list.count || !esc_cli_value(cli, &project_flag, NULL))
		return esc_list_conclude(rc, &damage, err);
	esc_report_warning("another project or org cannot be listed: %s", damage.msg);
	return rc;
}

const struct esc_command esc_ls_commands[] = {
	{ .words = "env ls",
	  .summary = "List environments",
	  .run = list_envs,
	  .flags = { &org_flag, &project_flag, &esc_flag_output } },
	{ 0 },
};
