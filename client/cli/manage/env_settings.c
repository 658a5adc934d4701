/* escfs env settings. */
#include "client/cli/io.h"
#include "client/cli/manage/commands.h"
#include "client/cli/print/json_out.h"
#include "client/cli/reference.h"

#define PROTECTED "deletion-protected"

static int check_setting(const struct esc_cli *cli, struct esc_err *err) {
	if (cli->operand_count < 2 || strcmp(cli->operands[1], PROTECTED) == 0)
		return 0;
	return esc_fail(err, ESC_USAGE, "unknown setting name: %s; the only one is " PROTECTED,
			ESC_QUOTE_TEXT(cli->operands[1]));
}

static int get(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct esc_record record;
	int json = esc_wants_json(cli, err);
	int rc = json < 0 ? json : check_setting(cli, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = ESC_ASK(client.desk, describe, &name, ESC_READ, &cli->arena, &record, err);
	if (rc != 0)
		return rc;

	ESC_BUF(text);
	if (json) {
		struct esc_json_out out = { &text };
		esc_out_open(&out, NULL, '{');
		esc_out_bool(&out, PROTECTED, record.is_protected);
		esc_out_close(&out, '}');
	} else {
		esc_buf_printf(&text, "%s%s\n", cli->operand_count > 1 ? "" : PROTECTED " ",
			       record.is_protected ? "true" : "false");
	}
	return esc_print_buf(&text, err);
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	const char *value = cli->operands[2];
	bool protect = strcmp(value, "true") == 0;
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = check_setting(cli, err);
	if (rc == 0 && !protect && strcmp(value, "false") != 0)
		return esc_fail(err, ESC_USAGE,
				"invalid value for " PROTECTED ": %s (expected true or false)",
				ESC_QUOTE_TEXT(value));
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = ESC_ASK(client.desk, protect, &name, protect, err);
	return rc < 0 ? rc : esc_print(esc_arena_printf(&cli->arena, "%s\n", value), err);
}

const struct esc_command esc_command_env_settings_get = {
	"env settings get",
	NULL,
	"REF [" PROTECTED "]",
	"Show an environment's settings",
	1,
	2,
	get,
	{ &esc_flag_output, &esc_flag_env },
};

const struct esc_command esc_command_env_settings_set = {
	"env settings set",
	NULL,
	"REF " PROTECTED " true|false",
	"Protect an environment against deletion",
	3,
	3,
	set,
	{ &esc_flag_env },
};
