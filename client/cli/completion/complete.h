/* Completion in shells, made from the table of commands. */
#pragma once

#include "client/cli/common/cli.h"

/* The first argument with which the scripts call escfs. */
#define ESC_COMPLETE "__complete"

/* Completes the last of the words. It prints `words`, `files` or `directories` on a line, then a
 * line for each candidate: the whole word, a tab, and a description that may be empty. */
int esc_complete(const struct esc_command *commands, char **words, struct esc_cli *cli,
		 struct esc_err *err);
