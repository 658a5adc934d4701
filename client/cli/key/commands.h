/* The commands for the master key. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_key_show, esc_command_key_new, esc_command_key_rotate;

/* In the order of the help. */
#define ESC_KEY_COMMANDS &esc_command_key_show, &esc_command_key_new, &esc_command_key_rotate
