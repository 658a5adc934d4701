/* escfs open. */
#include "core/service/open.h"

#include "client/cli/io.h"
#include "client/cli/reference.h"
#include "client/cli/show/commands.h"
#include "core/lang/path.h"

static int open_env(struct esc_cli *cli, struct esc_err *err) {
	const struct esc_format *format;
	struct esc_path path;
	ESC_CLIENT(client);
	struct esc_ref ref;
	const struct esc_value *root;
	int rc = esc_chosen_format(cli, &format, err);
	if (rc == 0)
		rc = esc_path_parse(&cli->arena,
				    esc_str_of(cli->operand_count > 1 ? cli->operands[1] : ""),
				    &path, err);
	if (rc == 0)
		rc = esc_reference_open(&client, cli, ESC_TO_USE, &ref, err);
	if (rc == 0)
		rc = esc_env_open(client.service, &client.caller, &ref, &cli->arena, &root,
				  &cli->diagnostics, err);
	if (rc != 0)
		return rc;

	bool secret = false;
	const struct esc_value *found = esc_path_lookup(root, path, &secret);
	struct esc_value value = found ? *found : esc_null;
	if (secret)
		value.flags |= ESC_SECRET;
	return esc_print_value(format, &value, err);
}

const struct esc_command esc_command_open = {
	"open", "env open", "REF [PATH]", "Print an environment's values, secrets included",
	1,      2,          open_env,     { &esc_flag_format, &esc_flag_env },
};
