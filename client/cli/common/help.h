/* Help, made from the table of commands. */
#pragma once

#include "client/cli/common/cli.h"

/* Of the command that was given or, without one, of all that start with the words given. */
void esc_help_write(struct esc_buf *buf, const struct esc_command *commands,
		    const struct esc_cli *cli);
/* Explains that the words given are no command. */
int esc_help_unknown(const struct esc_command *commands, struct esc_cli *cli, struct esc_err *err);
