/* escfs env rm. */

#include "client/cli/edit/edit.h"

static int remove_env(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	bool exists = false;
	int rc = esc_reference_open_name(&client, cli, &name, err);
	/* For a name that does not exist, the deletion gives the error. */
	if (rc == 0 && !esc_is_confirmed(cli))
		rc = ESC_CALL(client.conn, esc_exists_op, &name, &exists, .err = err);
	if (rc == 0 && exists)
		rc = esc_confirm_removal(
			esc_arena_printf(&cli->arena, "the \"%s\" environment", name.text),
			name.text, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_remove_op, &name, NULL, .err = err);
	return rc < 0 ? rc : esc_printf(err, "Environment \"%s\" has been removed!\n", name.text);
}

static int remove_values(struct esc_cli *cli, struct esc_err *err) {
	struct esc_edit_args args = { .replaces_state =
					      esc_cli_switch(cli, &esc_flag_replace_state) };
	struct esc_edit_step step = { .kind = ESC_EDIT_REMOVE };
	int rc = 0;
	for (size_t i = 1; rc == 0 && i < cli->operand_count; i++) {
		step.path = esc_str_of(cli->operands[i]);
		rc = esc_edit_add_step(cli, &args, step, err);
	}
	ESC_CLIENT(client);
	struct esc_edit_result result = { 0 };
	if (rc == 0)
		rc = esc_reference_open_unresolved(&client, cli, &args.name, &args.unless_exists,
						   err);
	if (rc == 0)
		rc = esc_edit_run(&client, cli, &args, &result, err);
	for (struct esc_str rest = result.notices, line; rc == 0 && rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		esc_buf_printf(&cli->diagnostics, "warning: %.*s\n", (int)line.len, line.ptr);
	}
	return rc;
}

static int run(struct esc_cli *cli, struct esc_err *err) {
	return cli->operand_count > 1 ? remove_values(cli, err) : remove_env(cli, err);
}

const struct esc_command esc_rm_commands[] = {
	{ .words = "env rm",
	  .operands = "REF [PATH]...",
	  .summary = "Remove values or, with no path, the whole environment",
	  .run = run,
	  .flags = { &esc_flag_yes, &esc_flag_replace_state } },
	{ 0 },
};
