/* The commands for copying a store, or an org. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_TRANSFER_COMMANDS
