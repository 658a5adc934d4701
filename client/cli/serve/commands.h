/* The commands for the server and its tokens. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_serve, esc_command_token_new, esc_command_token_ls,
	esc_command_token_rm;

/* In the order of the help. */
#define ESC_SERVE_COMMANDS                                                                         \
	&esc_command_serve, &esc_command_token_new, &esc_command_token_ls, &esc_command_token_rm
