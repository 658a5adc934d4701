/* escfs env init and env edit. */

#include "client/cli/edit/edit.h"
#include "client/os/report.h"
#include "core/base/file.h"

#define FILE_NAME "definition.yaml"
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

struct session {
	const struct esc_client *client;
	struct esc_cli *cli;
	const struct esc_name *name;
	const struct esc_editor_command *editor;
	struct esc_stored stored;
	const char *path;
	int signals;
};

static int edit_once(struct session *session, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_definition definition = {
		.label = ESC_STR(FILE_NAME),
		.expected = &session->stored.env,
		.replaces_state = esc_cli_switch(session->cli, &esc_flag_replace_state),
		.is_edited = true,
		.foreign = esc_cli_foreign(session->cli, ESC_FOREIGN_NO_SECRETS)
	};
	int rc = esc_editor_run(session->editor, session->path, err);
	if (rc == 0)
		rc = esc_read_definition(session->path, &arena, &definition.text, err);
	if (rc < 0 || esc_str_eq(definition.text, session->stored.text))
		return rc;
	if (!esc_str_trim(definition.text).len)
		return esc_fail(
			err, -ECANCELED,
			"Aborting edit due to empty definition. To remove every value, save "
			"\"values: {}\"");
	const struct esc_save_args args = { .name = *session->name, .definition = definition };
	rc = ESC_CALL(session->client->conn, esc_save_op, &args, NULL,
		      .diagnostics = &session->cli->diagnostics, .err = err);
	return rc < 0 ? rc : 1;
}

static int edit_until_valid(struct session *session, struct esc_err *err) {
	struct esc_buf *diagnostics = &session->cli->diagnostics;
	int rc;
	while ((rc = edit_once(session, err)) == -EBADMSG && diagnostics->len) {
		esc_err_clear(err);
		esc_buf_puts(diagnostics, "Press ENTER to continue editing or ^D to exit\n");
		esc_report_diagnostics(diagnostics);
		if (!esc_wait_for_enter(session->signals))
			return esc_fail(err, -ECANCELED, "Aborting edit. Nothing was saved");
	}
	return rc;
}

static bool has_unsaved_text(const struct session *session) {
	ESC_ARENA(arena);
	struct esc_str text;
	int rc = esc_read_definition(session->path, &arena, &text, &(struct esc_err){ 0 });
	return rc < 0 ? rc != -ENOENT
		      : esc_str_trim(text).len && !esc_str_eq(text, session->stored.text);
}

static int fail_with_path(const struct session *session, int rc, struct esc_err *err) {
	const struct esc_err cause = *err;
	esc_err_clear(err);
	return esc_fail(
		err, rc,
		"%s\nYour text is kept in %s\nIt may hold secrets: remove its directory when "
		"you are done with it.",
		cause.msg, ESC_QUOTE_TEXT(session->path));
}

/* Returns 1 if it saved a revision, and 0 if the text was not changed. On failure, a text that was
 * changed is kept, and the message says where. */
static int run_session(const struct esc_client *client, struct esc_cli *cli,
		       const struct esc_name *name, const struct esc_editor_command *editor,
		       struct esc_err *err) {
	struct session session = { .client = client, .cli = cli, .name = name, .editor = editor };
	ESC_PRIVATE_DIR(dir);
	const struct esc_definition_args args = { .ref.name = *name,
						  .decrypt = esc_cli_switch(cli, &show_flag) };
	int rc = esc_client_describe(client, name, ESC_MAY_SAVE, NULL, NULL, err);
	if (rc == 0)
		rc = ESC_CALL(client->conn, esc_definition_op, &args, &session.stored,
			      .arena = &cli->arena, .err = err);
	if (rc == 0)
		rc = esc_private_dir_make(&dir, err);
	if (rc == 0)
		rc = esc_private_dir_write(&dir, FILE_NAME, session.stored.text, &cli->arena,
					   &session.path, err);
	if (rc != 0)
		return rc;
	ESC_FD(signals) = esc_editor_block_signals(err);
	if (signals < 0)
		return signals;
	session.signals = signals;
	rc = edit_until_valid(&session, err);
	if (rc >= 0 || !has_unsaved_text(&session))
		return rc;
	esc_private_dir_keep(&dir);
	return fail_with_path(&session, rc, err);
}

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
	client.may_make = true;
	struct esc_create_args args = { .definition = path ? &definition : NULL };
	int rc = path ? read_file(cli, path, &definition, err) : 0;
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_create_op, &args, NULL, err);
	return rc < 0 ? rc : esc_printf(err, "Environment created: %s\n", args.name.text);
}

static int edit_by_hand(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct esc_editor_command editor;
	int rc = esc_editor_choose(&cli->arena, esc_cli_value(cli, &editor_flag, NULL), &editor,
				   err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &name, err);
	if (rc == 0)
		rc = run_session(&client, cli, &name, &editor, err);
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
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_save_op, &args, NULL, err);
	return rc < 0 ? rc : esc_print(ESC_STR(UPDATED), err);
}

const struct esc_command esc_save_commands[] = {
	{ .words = "env init",
	  .alias = "env new",
	  .operands = "REF",
	  .summary = "Create an environment",
	  .run = init,
	  .flags = { &file_flag } },
	{ .words = "env edit",
	  .operands = "REF",
	  .summary = "Change a definition in an editor, or save a file",
	  .run = edit,
	  .flags = { &file_flag, &editor_flag, &show_flag, &esc_flag_replace_state,
		     &esc_flag_allow_foreign } },
	{ 0 },
};
