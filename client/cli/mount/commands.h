/* The commands that concern a mount. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_mount;
extern const struct esc_command esc_command_unmount;
extern const struct esc_command esc_command_status;

/* In the order of the help. */
#define ESC_MOUNT_COMMANDS &esc_command_mount, &esc_command_unmount, &esc_command_status
