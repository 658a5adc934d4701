/* The commands for versions, access and the audit log. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_env_ls;
extern const struct esc_command esc_command_env_version_tag;
extern const struct esc_command esc_command_audit;

/* In the order of the help. */
#define ESC_MANAGE_COMMANDS &esc_command_env_ls, &esc_command_env_version_tag, &esc_command_audit
