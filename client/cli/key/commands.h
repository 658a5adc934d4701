/* The commands for the master key. */
#pragma once

#include "client/cli/client.h"
#include "core/local/rewrap.h"

extern const struct esc_command esc_command_key_show, esc_command_key_new, esc_command_key_rotate;

/* In the order of the help, each with its comma. */
#define ESC_KEY_COMMANDS &esc_command_key_show, &esc_command_key_new, &esc_command_key_rotate,

/* Opens a store that is there, and refuses a service: the keys are for whoever can open the store
 * itself. */
int esc_key_open(struct esc_cli *cli, struct esc_client *client, struct esc_keying *keying,
		 struct esc_err *err);
