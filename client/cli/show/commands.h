/* The commands that read values. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_open;
extern const struct esc_command esc_command_eval;

/* In the order of the help. */
#define ESC_SHOW_COMMANDS &esc_command_open, &esc_command_eval
