/* The commands that rotate credentials. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_env_rotate;

/* In the order of the help, each with its comma. */
#define ESC_ROTATION_COMMANDS &esc_command_env_rotate,
