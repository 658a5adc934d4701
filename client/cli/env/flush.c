/* escfs env flush. */
#include "client/cli/commands.h"
#include "client/cli/common/reference.h"

static int flush(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	return rc < 0 ? rc : ESC_ASK(client.desk, flush, &name, err);
}

const struct esc_command esc_command_env_flush = {
	"env flush", NULL, "REF", "Have every mount call an environment's providers afresh",
	1,           1,    flush, { &esc_flag_env },
};
