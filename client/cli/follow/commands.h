/* The commands that act on changes. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_export;
extern const struct esc_command esc_command_watch;

/* In the order of the help. */
#define ESC_FOLLOW_COMMANDS &esc_command_export, &esc_command_watch
