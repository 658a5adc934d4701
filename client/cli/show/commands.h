/* The commands that read values, and those for definitions that are kept in files. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_open;
extern const struct esc_command esc_command_run;
extern const struct esc_command esc_command_eval;
extern const struct esc_command esc_command_apply;
extern const struct esc_command esc_command_env_get;
extern const struct esc_command esc_command_env_diff;

/* In the order of the help. */
#define ESC_SHOW_COMMANDS                                                                          \
	&esc_command_open, &esc_command_run, &esc_command_eval, &esc_command_apply,                \
		&esc_command_env_get, &esc_command_env_diff
