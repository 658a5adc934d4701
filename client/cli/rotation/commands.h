/* The commands that rotate credentials. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_env_rotate;
extern const struct esc_command esc_command_env_schedule_new;
extern const struct esc_command esc_command_env_schedule_edit;
extern const struct esc_command esc_command_env_schedule_list;
extern const struct esc_command esc_command_env_schedule_get;
extern const struct esc_command esc_command_env_schedule_history;
extern const struct esc_command esc_command_env_schedule_remove;
extern const struct esc_command esc_command_env_schedule_modify;
extern const struct esc_command esc_command_env_schedule_delete;

/* In the order of the help. */
#define ESC_ROTATION_COMMANDS                                                                      \
	&esc_command_env_rotate, &esc_command_env_schedule_new, &esc_command_env_schedule_edit,    \
		&esc_command_env_schedule_list, &esc_command_env_schedule_get,                     \
		&esc_command_env_schedule_history, &esc_command_env_schedule_remove,               \
		&esc_command_env_schedule_modify, &esc_command_env_schedule_delete
