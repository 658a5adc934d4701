/* The paths and values that edits are given, and questions to the user. */
#pragma once

#include "client/cli/cli.h"
#include "core/lang/path.h"

/* Reads an operand as the path of a value, which cannot be empty. */
int esc_read_edit_path(struct esc_cli *cli, size_t operand, struct esc_path *ret,
		       struct esc_err *err);
/* Asks on a terminal, without echo. Otherwise it reads standard input, exactly, but for the line
 * break after a single line of text. It refuses to give nothing. */
int esc_read_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* Waits for a line on standard input. False at its end, or if `signals`, a signalfd, is ready. */
bool esc_wait_for_enter(int signals);
