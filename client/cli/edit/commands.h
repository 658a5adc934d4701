/* The commands that write definitions. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_env_init;
extern const struct esc_command esc_command_env_edit;
extern const struct esc_command esc_command_env_rm;

/* In the order of the help. */
#define ESC_EDIT_COMMANDS &esc_command_env_init, &esc_command_env_edit, &esc_command_env_rm
