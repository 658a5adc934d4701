/* escfs env init and env edit. */
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "client/cli/edit/session.h"

#define UPDATED "Environment updated.\n"

static const struct esc_flag_spec file_flag = { .name = "file",
						.letter = 'f',
						.value = "FILE",
						.help = "the definition; - reads standard input" };
static const struct esc_flag_spec editor_flag = { .name = "editor",
						  .value = "COMMAND",
						  .help = "in place of $VISUAL, $EDITOR or vi" };
static const struct esc_flag_spec show_flag = { .name = "show-secrets",
						.help = "give the editor the secrets in clear" };

static int read_file(struct esc_cli *cli, const char *path, struct esc_definition *ret,
		     struct esc_err *err) {
	*ret = (struct esc_definition){ .label = esc_file_label(path),

					.replaces_state =
						esc_cli_switch(cli, &esc_flag_replace_state),
					.foreign = esc_cli_foreign(cli, ESC_FOREIGN_NO_SECRETS) };
	return esc_read_definition(path, &cli->arena, &ret->text, err);
}

static int init(struct esc_cli *cli, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	struct esc_definition definition;
	ESC_CLIENT(client);
	struct esc_create_args args = { .definition = path ? &definition : NULL };
	int rc = path ? read_file(cli, path, &definition, err) : 0;
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_CREATE, &args.name, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_create_op, &args, NULL,
			      .diagnostics = &cli->diagnostics, .err = err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena, "Environment created: %s\n",
						   args.name.text),
				  err);
}

static int edit_by_hand(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct esc_editor_command editor;
	int rc = esc_editor_choose(&cli->arena, esc_cli_value(cli, &editor_flag, NULL), &editor,
				   err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = esc_edit_session(&client, cli, &name, &editor, esc_cli_switch(cli, &show_flag),
				      err);
	return rc < 0 ? rc : esc_print(esc_str_of(rc ? UPDATED : "No changes.\n"), err);
}

static int edit(struct esc_cli *cli, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	if (!path)
		return edit_by_hand(cli, err);
	struct esc_save_args args;
	ESC_CLIENT(client);
	int rc = read_file(cli, path, &args.definition, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &args.name, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_save_op, &args, NULL,
			      .diagnostics = &cli->diagnostics, .err = err);
	return rc < 0 ? rc : esc_print(ESC_STR(UPDATED), err);
}

const struct esc_command esc_save_commands[] = {
	{ .words = "env init",
	  .alias = "env new",
	  .operands = "REF",
	  .summary = "Create an environment",
	  .run = init,
	  .flags = { &file_flag, &esc_flag_env } },
	{ .words = "env edit",
	  .operands = "REF",
	  .summary = "Change a definition in an editor, or save a file",
	  .run = edit,
	  .flags = { &file_flag, &editor_flag, &show_flag, &esc_flag_replace_state,
		     &esc_flag_allow_foreign, &esc_flag_env } },
	{ 0 },
};
