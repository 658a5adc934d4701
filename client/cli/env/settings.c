/* escfs env settings. */
#include "client/cli/common/client.h"

#define PROTECTED "deletion-protected"
#define READABLE "history-readable"

static bool is_operand(const struct esc_cli *cli, const char *setting) {
	return cli->operand_count > 1 && strcmp(cli->operands[1], setting) == 0;
}

static int check_setting(const struct esc_cli *cli, struct esc_err *err) {
	if (cli->operand_count < 2 || is_operand(cli, PROTECTED) || is_operand(cli, READABLE))
		return 0;
	return esc_fail(err, ESC_USAGE, "unknown setting name: %s; use " PROTECTED " or " READABLE,
			ESC_QUOTE_TEXT(cli->operands[1]));
}

static int get(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct esc_record record;
	int rc = check_setting(cli, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &name, err);
	if (rc == 0)
		rc = esc_client_describe(&client, &name, ESC_READ, &cli->arena, &record, err);
	if (rc == 0)
		rc = esc_record_require(&record, ESC_PART_SETTINGS, err);
	if (rc != 0)
		return rc;

	bool lists = cli->operand_count < 2;
	/* `esc` has only the first, so a list has the second only where it is in use. */
	const struct {
		const char *name;
		bool value, is_listed;
	} settings[] = { { PROTECTED, record.is_protected, true },
			 { READABLE, record.history_readable, record.history_readable } };
	ESC_BUF(text);
	struct esc_json_writer out = { .buf = &text };
	if (cli->json)
		esc_out_open(&out, NULL, '{');
	for (size_t i = 0; i < ESC_COUNT(settings); i++) {
		if (lists ? !settings[i].is_listed : !is_operand(cli, settings[i].name))
			continue;
		if (cli->json)
			esc_out_bool(&out, settings[i].name, settings[i].value);
		else
			esc_buf_printf(&text, "%s%s%s\n", lists ? settings[i].name : "",
				       lists ? " " : "", settings[i].value ? "true" : "false");
	}
	if (cli->json)
		esc_out_close(&out, '}');
	return esc_print_buf(&text, err);
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	const char *value = cli->operands[2];
	bool is_on = strcmp(value, "true") == 0;
	ESC_CLIENT(client);
	struct esc_setting_args args = { .value = is_on };
	int rc = check_setting(cli, err);
	if (rc == 0 && !is_on && strcmp(value, "false") != 0)
		return esc_fail(err, ESC_USAGE, "invalid value for %s: %s (expected true or false)",
				cli->operands[1], ESC_QUOTE_TEXT(value));
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = is_operand(cli, PROTECTED)
			     ? ESC_CALL(client.conn, esc_protect_op, &args, NULL, .err = err)
			     : ESC_CALL(client.conn, esc_share_history_op, &args, NULL, .err = err);
	return rc < 0 ? rc : esc_printf(err, "%s\n", value);
}

const struct esc_command esc_settings_commands[] = {
	{ .words = "env settings get",
	  .operands = "REF [" PROTECTED "|" READABLE "]",
	  .summary = "Show an environment's settings",
	  .run = get,
	  .flags = { &esc_flag_output } },
	{ .words = "env settings set",
	  .operands = "REF " PROTECTED "|" READABLE " true|false",
	  .summary = "Change a setting of an environment",
	  .run = set },
	{ 0 },
};
