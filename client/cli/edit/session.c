#include "client/cli/edit/session.h"

#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/cli/common/input.h"
#include "client/cli/common/io.h"
#include "client/os/private_dir.h"
#include "client/os/report.h"
#include "core/base/file.h"

#define FILE_NAME "definition.yaml"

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

static bool holds_work(const struct session *session) {
	ESC_ARENA(arena);
	struct esc_str text;
	int rc = esc_read_definition(session->path, &arena, &text, &(struct esc_err){ 0 });
	return rc < 0 ? rc != -ENOENT
		      : esc_str_trim(text).len && !esc_str_eq(text, session->stored.text);
}

static int say_where(const struct session *session, int rc, struct esc_err *err) {
	const struct esc_err cause = *err;
	esc_err_clear(err);
	return esc_fail(
		err, rc,
		"%s\nYour text is kept in %s\nIt may hold secrets: remove its directory when "
		"you are done with it.",
		cause.msg, ESC_QUOTE_TEXT(session->path));
}

int esc_edit_session(const struct esc_client *client, struct esc_cli *cli,
		     const struct esc_name *name, const struct esc_editor_command *editor,
		     bool show_secrets, struct esc_err *err) {
	struct session session = { .client = client, .cli = cli, .name = name, .editor = editor };
	ESC_PRIVATE_DIR(dir);
	const struct esc_definition_args args = { .ref.name = *name, .decrypt = show_secrets };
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
	ESC_FD(signals) = esc_editor_hold_signals(err);
	if (signals < 0)
		return signals;
	session.signals = signals;
	rc = edit_until_valid(&session, err);
	if (rc >= 0 || !holds_work(&session))
		return rc;
	esc_private_dir_keep(&dir);
	return say_where(&session, rc, err);
}
