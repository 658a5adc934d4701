/* escfs env import. */
#include <unistd.h>

#include "client/cli/edit/commands.h"
#include "client/cli/edit/upsert.h"
#include "client/cli/io.h"
#include "client/cli/reference.h"
#include "client/cli/report.h"
#include "core/base/file.h"
#include "core/lang/data.h"
#include "core/lang/document.h"

static const struct esc_flag_spec format_flag = {
	"format", 0, "FORMAT", "dotenv, json or yaml; by default it is detected"
};
static const struct esc_flag_spec path_flag = {
	"path", 0, "PATH", "where the values go; for a .env file, environmentVariables by default"
};
static const struct esc_flag_spec plaintext_flag = { "plaintext", 0, NULL,
						     "do not make secrets of the values" };
static const struct esc_flag_spec dry_run_flag = {
	"dry-run", 0, NULL, "print the definition with its secrets hidden, and save nothing"
};

static int read_data(struct esc_cli *cli, struct esc_data *ret, struct esc_err *err) {
	const char *path = cli->operands[1], *format = esc_cli_value(cli, &format_flag, NULL);
	*ret = (struct esc_data){ { esc_file_label(path) },
				  esc_data_format_named(esc_str_of(format ? format : "")) };
	if (format && ret->format == ESC_DATA_ANY)
		return esc_fail(err, ESC_USAGE, "unknown format %s; use dotenv, json or yaml",
				ESC_QUOTE_TEXT(format));
	ESC_BUF(warnings);
	struct esc_str bytes;
	int rc = esc_read_definition(path, &cli->arena, &bytes, err);
	if (rc == 0)
		rc = esc_data_read(&cli->arena, bytes, ret, &warnings, err);
	esc_report_diagnostics(&warnings);
	return rc;
}

static int merge(void *importing, struct esc_editing *editing, struct esc_err *err) {
	return esc_data_import(importing, editing->arena, &editing->text, err);
}

static int preview(const struct esc_client *client, struct esc_cli *cli,
		   const struct esc_name *name, bool exists, struct esc_importing importing,
		   struct esc_err *err) {
	struct esc_stored stored = { ESC_STR("") };
	int rc = exists ? ESC_ASK(client->desk, definition, &(struct esc_ref){ *name }, false,
				  &cli->arena, &stored, err)
			: 0;
	struct esc_str real = stored.text, shown = stored.text;
	if (rc == 0)
		rc = esc_data_import(&importing, &cli->arena, &real, err);
	if (rc < 0)
		return rc;
	const struct esc_document *document =
		esc_document_parse(&cli->arena, esc_str_of(name->text), real);
	rc = document ? esc_diagnostics_fail(&document->diagnostics, err) : esc_fail_exhausted(err);
	importing.hides_secrets = true;
	if (rc == 0)
		rc = esc_data_import(&importing, &cli->arena, &shown, err);
	return rc < 0 ? rc : esc_print(shown, err);
}

static int import(struct esc_cli *cli, struct esc_err *err) {
	struct esc_data data;
	int rc = read_data(cli, &data, err);
	if (rc != 0)
		return rc;
	struct esc_importing importing = { data.root,
					   .is_plaintext = esc_cli_switch(cli, &plaintext_flag) };
	const char *path = esc_cli_value(
		cli, &path_flag, data.format == ESC_DATA_DOTENV ? "environmentVariables" : "");
	ESC_CLIENT(client);
	struct esc_name name;
	rc = esc_path_parse(&cli->arena, esc_str_of(path), &importing.path, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_CREATE, &name, err);
	if (rc == 0)
		rc = ESC_ASK(client.desk, exists, &name, err);
	if (rc < 0)
		return rc;
	bool exists = rc;
	if (esc_cli_switch(cli, &dry_run_flag))
		return preview(&client, cli, &name, exists, importing, err);
	rc = esc_upsert(&client, cli, (struct esc_upsert){ &name, !exists, merge, &importing },
			err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena, "Imported %zu value%s into %s%s.\n",
						   data.root->count,
						   data.root->count == 1 ? "" : "s",
						   rc ? "the new environment " : "", name.text),
				  err);
}

const struct esc_command esc_command_env_import = {
	"env import",
	NULL,
	"REF FILE",
	"Load values from a .env, JSON or YAML file",
	2,
	2,
	import,
	{ &format_flag, &path_flag, &plaintext_flag, &dry_run_flag, &esc_flag_env },
};
