/* escfs env flush. */
#include "client/cli/commands.h"
#include "client/cli/common/reference.h"

static int flush(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	return rc < 0 ? rc : ESC_ASK(client.conn, flush, &name, err);
}

const struct esc_command esc_command_env_flush = {
	.words = "env flush",
	.operands = "REF",
	.summary = "Have every mount call an environment's providers afresh",
	.operands_min = 1,
	.operands_max = 1,
	.run = flush,
	.flags = { &esc_flag_env },
};
