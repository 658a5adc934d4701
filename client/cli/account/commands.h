/* The commands for logging in to a service. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_login, esc_command_logout;

/* In the order of the help. */
#define ESC_ACCOUNT_COMMANDS &esc_command_login, &esc_command_logout
