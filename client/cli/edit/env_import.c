/* escfs env import. */
#include <unistd.h>

#include "client/cli/common/foreign_flag.h"
#include "client/cli/common/input.h"
#include "client/cli/common/io.h"
#include "client/cli/common/reference.h"
#include "client/cli/edit/upsert.h"
#include "client/os/report.h"
#include "core/base/file.h"
#include "core/lang/import/data.h"
#include "core/lang/parse/document.h"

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

struct job {
	struct esc_importing importing;
	enum esc_foreign foreign;
};

static int read_data(struct esc_cli *cli, struct esc_data *ret, struct esc_err *err) {
	const char *path = cli->operands[1], *format = esc_cli_value(cli, &format_flag, NULL);
	*ret = (struct esc_data){ .source = { .name = esc_file_label(path) },
				  .format = esc_data_format_named(esc_str_of(format ? format : "")),
				  .keeps_variables = esc_cli_switch(cli, &no_expand_flag) };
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

static int read_options(struct esc_cli *cli, const struct esc_data *data,
			struct esc_importing *importing, struct esc_err *err) {
	importing->data = data->root;
	importing->is_plaintext = esc_cli_switch(cli, &plaintext_flag);
	importing->allows_empty = esc_cli_switch(cli, &esc_flag_allow_empty);
	for (size_t i = 0; i < cli->flag_count; i++) {
		const struct esc_given_flag *flag = &cli->flags[i];
		if (flag->spec == &secret_keys_flag || flag->spec == &plain_keys_flag)
			ESC_APPEND(&cli->arena, importing->rules, importing->rule_count,
				   (struct esc_key_rule){ .glob = flag->value,
							  .is_secret = flag->spec ==
								       &secret_keys_flag });
	}
	if (cli->arena.exhausted)
		return esc_fail_memory(err);
	struct esc_str path = esc_str_of(esc_cli_value(
		cli, &path_flag, data->format == ESC_DATA_DOTENV ? "environmentVariables" : ""));
	int rc = esc_path_parse(&cli->arena, path, &importing->path, err);
	return rc < 0 ? rc : esc_refuse_slashes(path, err);
}

static int merge(void *context, struct esc_editing *editing, struct esc_err *err) {
	const struct job *job = context;
	ESC_ARENA(scratch);
	struct esc_importing importing = job->importing;
	importing.before = editing->values ? editing->values(editing, &scratch) : NULL;
	editing->foreign = job->foreign;
	return esc_data_import(&importing, editing->arena, &editing->text, err);
}

/* NULL if the environment does not open. */
static const struct esc_value *values_of(const struct esc_client *client, struct esc_cli *cli,
					 const struct esc_name *name) {
	const struct esc_value *values = NULL;
	ESC_BUF(ignored);
	int rc =
		ESC_ASK(client->conn, check, &(struct esc_ref){ *name }, (struct esc_deadline){ 0 },
			&cli->arena, &values, &ignored, &(struct esc_err){ 0 });
	return rc == 0 ? values : NULL;
}

static int preview(const struct esc_client *client, struct esc_cli *cli,
		   const struct esc_name *name, bool exists, struct esc_importing importing,
		   struct esc_err *err) {
	struct esc_stored stored = { ESC_STR("") };
	int rc = exists ? ESC_ASK(client->conn, definition, &(struct esc_ref){ *name }, false,
				  &cli->arena, &stored, err)
			: 0;
	importing.before = exists && rc == 0 ? values_of(client, cli, name) : NULL;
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

static int save(const struct esc_client *client, struct esc_cli *cli, const struct esc_name *name,
		bool exists, struct job *job, struct esc_err *err) {
	size_t count = job->importing.data->count;
	int rc = esc_upsert(
		client, cli,
		(struct esc_upsert){
			.name = name, .may_create = !exists, .editor = merge, .context = job },
		err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena, "Imported %zu value%s into %s%s.\n",
						   count, count == 1 ? "" : "s",
						   rc ? "the new environment " : "", name->text),
				  err);
}

static void add_line(struct esc_buf *text, const char *label, const struct esc_buf *paths) {
	if (!paths->len)
		return;
	esc_buf_puts(text, label);
	esc_buf_add(text, esc_buf_str(paths));
	esc_buf_putc(text, '\n');
}

static void report(const struct esc_importing *importing) {
	ESC_BUF(text);
	add_line(&text, "Secret: ", &importing->report->secret);
	add_line(&text, "Plain: ", &importing->report->plain);
	add_line(&text, "warning: these look secret, and --plaintext leaves them in clear: ",
		 &importing->report->exposed);
	esc_report_diagnostics(&text);
	for (size_t i = 0; i < importing->rule_count; i++)
		if (!importing->rules[i].has_matched)
			esc_report_warning("no key matches %s",
					   ESC_QUOTE_TEXT(importing->rules[i].glob));
}

static int import(struct esc_cli *cli, struct esc_err *err) {
	ESC_AUTO(esc_import_report_done) struct esc_import_report outcome = { 0 };
	struct job job = { { .report = &outcome }, esc_cli_foreign(cli, ESC_FOREIGN_REFUSED) };
	struct esc_data data;
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = read_data(cli, &data, err);
	if (rc == 0)
		rc = read_options(cli, &data, &job.importing, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_CREATE, &name, err);
	if (rc != 0)
		return rc;
	rc = ESC_ASK(client.conn, exists, &name, err);
	if (rc < 0)
		return rc;
	bool exists = rc;
	rc = esc_cli_switch(cli, &dry_run_flag)
		     ? preview(&client, cli, &name, exists, job.importing, err)
		     : save(&client, cli, &name, exists, &job, err);
	if (rc == 0)
		report(&job.importing);
	return rc;
}

const struct esc_command esc_import_commands[] = {
	{ .words = "env import",
	  .operands = "REF FILE",
	  .summary = "Load values from a .env, JSON or YAML file",
	  .run = import,
	  .flags = { &format_flag, &path_flag, &plaintext_flag, &secret_keys_flag, &plain_keys_flag,
		     &no_expand_flag, &esc_flag_allow_empty, &esc_flag_allow_foreign, &dry_run_flag,
		     &esc_flag_env } },
	{ 0 },
};
