/* escfs env flush. */
#include "client/cli/common/client.h"

static int flush(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, &name, err);
	return rc < 0 ? rc : ESC_CALL(client.conn, esc_flush_op, &name, NULL, .err = err);
}

const struct esc_command esc_flush_commands[] = {
	{ .words = "env flush",
	  .operands = "REF",
	  .summary = "Have every mount call an environment's providers afresh",
	  .run = flush },
	{ 0 },
};
