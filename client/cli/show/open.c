/* escfs open. */
#include "client/cli/show/open.h"

#include "client/cli/reference.h"
#include "client/cli/show/commands.h"
#include "client/cli/show/output.h"
#include "core/base/duration.h"
#include "core/service/open.h"
#include "core/view/redact.h"

const struct esc_flag_spec esc_flag_lifetime = { "lifetime", 'l', "DURATION",
						 "what ${context.pulumi.openDuration} is" };

int esc_open_values(struct esc_cli *cli, struct esc_path path, const struct esc_value **ret,
		    struct esc_err *err) {
	const char *lifetime = esc_cli_value(cli, &esc_flag_lifetime, NULL);
	struct esc_wish wish = { path };
	if (lifetime && !esc_duration_parse(esc_str_of(lifetime), &wish.lifetime))
		return esc_fail(err, ESC_USAGE,
				"invalid lifetime %s; write a duration such as 2h, 1h30m or 90s",
				ESC_QUOTE_TEXT(lifetime));
	ESC_CLIENT(client);
	struct esc_ref ref;
	int rc = esc_reference_open(&client, cli, ESC_TO_USE, &ref, err);
	return rc != 0 ? rc
		       : esc_env_open(client.service, &client.caller, &ref, &wish, &cli->arena, ret,
				      &cli->diagnostics, err);
}

static int open_env(struct esc_cli *cli, struct esc_err *err) {
	struct esc_output output;
	const struct esc_value *root;
	int rc = esc_output_choose(cli, esc_cli_value(cli, &esc_flag_output_format, "json"),
				   cli->operand_count > 1 ? cli->operands[1] : "", &output, err);
	if (rc == 0)
		rc = esc_open_values(cli, output.path, &root, err);
	if (rc != 0)
		return rc;
	const struct esc_value *value = esc_value_at(&cli->arena, root, output.path);
	return cli->arena.exhausted ? esc_fail_memory(err) : esc_output_print(&output, value, err);
}

const struct esc_command esc_command_open = {
	"open",
	"env open",
	"REF [PATH]",
	"Print an environment's values, secrets included",
	1,
	2,
	open_env,
	{ &esc_flag_output_format, &esc_flag_lifetime, &esc_flag_env },
};
