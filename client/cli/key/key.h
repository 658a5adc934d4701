/* What the commands for the master key start with. */
#pragma once

#include "client/cli/common/client.h"
#include "core/repo/rewrap.h"

/* Opens a store that is there, and refuses a service: the keys are for whoever can open the store
 * itself. */
int esc_key_open(struct esc_cli *cli, struct esc_client *client, struct esc_key_state *keying,
		 struct esc_err *err);
