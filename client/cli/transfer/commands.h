/* The commands for copying, checking and upgrading a store. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_backup, esc_command_restore, esc_command_migrate,
	esc_command_check, esc_command_upgrade;

/* In the order of the help. */
#define ESC_TRANSFER_COMMANDS                                                                      \
	&esc_command_backup, &esc_command_restore, &esc_command_migrate, &esc_command_check,       \
		&esc_command_upgrade
