/* Reads a command line. Flags may stand anywhere before `--`. */
#pragma once

#include "client/cli/common/cli.h"

/* If no command matches, the operands are all the words. The result is filled
 * in as far as possible even on failure, so that --help works on any command line. */
int esc_args_parse(const struct esc_command *commands, char **argv, struct esc_cli *cli,
		   struct esc_err *err);
/* The flags of the command, which may be NULL, then everyone's, then NULL. */
const struct esc_flag_spec *esc_args_flag(const struct esc_command *command, size_t n);
