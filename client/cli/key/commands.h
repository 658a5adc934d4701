/* The commands for the master key. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_KEY_COMMANDS
