/* The environments that `run` is given: its first operand, or each --env. */
#pragma once

#include "client/cli/common/cli.h"

/* Makes the next one the first operand, where the functions that open an environment look for it.
 * False if there are no more. Start the cursor at 0. */
bool esc_references_next(struct esc_cli *cli, size_t *cursor);
