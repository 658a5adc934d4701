/* The commands for copying a store, or an org. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_backup, esc_command_restore, esc_command_migrate;

/* In the order of the help. */
#define ESC_TRANSFER_COMMANDS &esc_command_backup, &esc_command_restore, &esc_command_migrate
