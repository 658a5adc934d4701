#include "client/cli/edit/edit.h"

#include "client/os/report.h"

int esc_edit_add_step(struct esc_cli *cli, struct esc_edit_args *args, struct esc_edit_step step,
		      struct esc_err *err) {
	int rc = esc_edit_path_parse(&cli->arena, step.path, &(struct esc_path){ 0 }, err);
	if (rc < 0)
		return rc;
	ESC_APPEND(&cli->arena, args->steps, args->count, step);
	return cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

int esc_edit_run(const struct esc_client *client, struct esc_cli *cli, struct esc_edit_args *args,
		 struct esc_edit_result *result, struct esc_err *err) {
	int rc = ESC_CLI_CALL(cli, client->conn, esc_edit_op, args, result, err);
	if (rc != 0 || !result->is_ambiguous)
		return rc;
	struct esc_ref chosen;
	rc = esc_reference_read(client, cli->operands[0], &args->name, &chosen, err);
	if (rc != 0)
		return rc;
	args->name = chosen.name;
	args->unless_exists = (struct esc_name){ 0 };
	return esc_edit_run(client, cli, args, result, err);
}

void esc_edit_report_notices(const struct esc_edit_result *result) {
	for (struct esc_str rest = result->notices, line; rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		esc_report_warning("%.*s", (int)line.len, line.ptr);
	}
}
