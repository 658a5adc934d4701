/* escfs env import. */

#include "client/cli/edit/edit.h"
#include "client/os/report.h"
#include "core/base/file.h"

static const struct esc_flag_spec format_flag = {
	.name = "format",
	.value = "FORMAT",
	.help = "dotenv, json or yaml; by default it is detected"
};
static const struct esc_flag_spec path_flag = {
	.name = "path",
	.value = "PATH",
	.help = "where the values go; for a .env file, environmentVariables by default"
};
static const struct esc_flag_spec plaintext_flag = { .name = "plaintext",
						     .help = "do not make secrets of the values" };
static const struct esc_flag_spec secret_keys_flag = {
	.name = "secret-keys",
	.value = "GLOB",
	.help = "make secrets of these keys; may be repeated",
	.repeatable = true
};
static const struct esc_flag_spec plain_keys_flag = {
	.name = "plain-keys",
	.value = "GLOB",
	.help = "leave these keys in clear; may be repeated",
	.repeatable = true
};
static const struct esc_flag_spec no_expand_flag = {
	.name = "no-expand", .help = "keep ${NAME} in a .env file as text"
};
static const struct esc_flag_spec dry_run_flag = {
	.name = "dry-run", .help = "print the definition with its secrets hidden, and save nothing"
};

/* Parses the file here only to find its format and show its warnings; the edit parses it again. */
static int read_data(struct esc_cli *cli, struct esc_data *ret, struct esc_str *ret_bytes,
		     struct esc_err *err) {
	const char *path = cli->operands[1], *format = esc_cli_value(cli, &format_flag, NULL);
	*ret = (struct esc_data){ .source = { .name = esc_file_label(path) },
				  .format = esc_data_format_named(esc_str_of(format ? format : "")),
				  .keeps_variables = esc_cli_switch(cli, &no_expand_flag) };
	if (format && ret->format == ESC_DATA_ANY)
		return esc_fail(err, ESC_USAGE, "unknown format %s; use dotenv, json or yaml",
				ESC_QUOTE_TEXT(format));
	ESC_BUF(warnings);

	int rc = esc_read_definition(path, &cli->arena, ret_bytes, err);
	if (rc == 0)
		rc = esc_data_read(&cli->arena, *ret_bytes, ret, &warnings, err);
	esc_report_diagnostics(&warnings);
	return rc;
}

static int read_options(struct esc_cli *cli, const struct esc_data *data,
			struct esc_edit_step *step, struct esc_err *err) {
	step->file_name = data->source.name;
	step->format = data->format;
	step->keeps_variables = data->keeps_variables;
	step->is_plaintext = esc_cli_switch(cli, &plaintext_flag);
	step->allows_empty = esc_cli_switch(cli, &esc_flag_allow_empty);
	for (size_t i = 0; i < cli->flag_count; i++) {
		const struct esc_given_flag *flag = &cli->flags[i];
		if (flag->spec == &secret_keys_flag || flag->spec == &plain_keys_flag)
			ESC_APPEND(&cli->arena, step->rules, step->rule_count,
				   (struct esc_key_rule){ .glob = flag->value,
							  .is_secret = flag->spec ==
								       &secret_keys_flag });
	}
	if (cli->arena.exhausted)
		return esc_fail_memory(err);
	step->path = esc_str_of(esc_cli_value(
		cli, &path_flag, data->format == ESC_DATA_DOTENV ? "environmentVariables" : ""));
	int rc = esc_path_parse(&cli->arena, step->path, &(struct esc_path){ 0 }, err);
	return rc < 0 ? rc : esc_refuse_slashes(step->path, err);
}

static int preview(const struct esc_client *client, struct esc_cli *cli,
		   const struct esc_edit_args *args, struct esc_edit_result *result,
		   struct esc_err *err) {
	const struct esc_request request = { .arena = &cli->arena, .err = err };
	const struct esc_definition_args latest = { .ref.name = args->name };
	struct esc_stored stored = { .text = ESC_STR("") };
	const struct esc_value *values = NULL;
	bool exists;
	int rc = ESC_CALL(client->conn, esc_exists_op, &args->name, &exists, .err = err);
	if (rc == 0 && exists)
		rc = ESC_CALL(client->conn, esc_definition_op, &latest, &stored,
			      .arena = &cli->arena, .err = err);
	if (rc == 0 && exists &&
	    ESC_CALL(client->conn, esc_check_op, &latest.ref, &values, .arena = &cli->arena) != 0)
		values = NULL;
	struct esc_editing real = { .text = stored.text, .arena = &cli->arena, .values = values };
	struct esc_editing shown = real;
	if (rc == 0)
		rc = esc_edit_apply(&request, args, &real, result);
	if (rc < 0)
		return rc;
	const struct esc_document *document =
		esc_document_parse(&cli->arena, esc_str_of(args->name.text), real.text);
	rc = document ? esc_diagnostics_fail(&document->diagnostics, err) : esc_fail_exhausted(err);
	shown.hides_secrets = true;
	if (rc == 0)
		rc = esc_edit_apply(&request, args, &shown, result);
	return rc < 0 ? rc : esc_print(shown.text, err);
}

static void add_line(struct esc_buf *text, const char *label, struct esc_str paths) {
	if (!paths.len)
		return;
	esc_buf_puts(text, label);
	esc_buf_add(text, paths);
	esc_buf_putc(text, '\n');
}

static void report(const struct esc_edit_result *result) {
	ESC_BUF(text);
	add_line(&text, "Secret: ", result->secret);
	add_line(&text, "Plain: ", result->plain);
	add_line(&text, "warning: these look secret, and --plaintext leaves them in clear: ",
		 result->exposed);
	esc_report_diagnostics(&text);
	esc_edit_report_notices(result);
}

static int import(struct esc_cli *cli, struct esc_err *err) {
	struct esc_edit_step step = { .kind = ESC_EDIT_IMPORT };
	struct esc_edit_args args = { .steps = &step,
				      .count = 1,
				      .may_create = true,
				      .foreign = esc_cli_foreign(cli, ESC_FOREIGN_REFUSED) };
	struct esc_edit_result result = { 0 };
	struct esc_data data;
	ESC_CLIENT(client);
	client.may_make = true;
	bool is_dry_run = esc_cli_switch(cli, &dry_run_flag);
	int rc = read_data(cli, &data, &step.text, err);
	if (rc == 0)
		rc = read_options(cli, &data, &step, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = is_dry_run ? preview(&client, cli, &args, &result, err)
				: esc_edit_run(&client, cli, &args, &result, err);
	if (rc == 0 && !is_dry_run)
		rc = esc_printf(err, "Imported %zu value%s into %s%s.\n", data.root->count,
				data.root->count == 1 ? "" : "s",
				result.was_created ? "the new environment " : "", args.name.text);
	if (rc == 0)
		report(&result);
	return rc;
}

const struct esc_command esc_import_commands[] = {
	{ .words = "env import",
	  .operands = "REF FILE",
	  .summary = "Load values from a .env, JSON or YAML file",
	  .run = import,
	  .flags = { &format_flag, &path_flag, &plaintext_flag, &secret_keys_flag, &plain_keys_flag,
		     &no_expand_flag, &esc_flag_allow_empty, &esc_flag_allow_foreign,
		     &dry_run_flag } },
	{ 0 },
};
