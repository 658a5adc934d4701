/* The commands that write definitions. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_flag_spec esc_flag_replace_state;

extern const struct esc_command esc_command_env_init;
extern const struct esc_command esc_command_env_edit;
extern const struct esc_command esc_command_env_set;
extern const struct esc_command esc_command_env_rm;
extern const struct esc_command esc_command_env_import;
extern const struct esc_command esc_command_env_encrypt;

/* In the order of the help. */
#define ESC_EDIT_COMMANDS                                                                          \
	&esc_command_env_init, &esc_command_env_edit, &esc_command_env_set, &esc_command_env_rm,   \
		&esc_command_env_import, &esc_command_env_encrypt
