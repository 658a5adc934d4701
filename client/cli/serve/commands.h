/* The commands for the server and its tokens. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_SERVE_COMMANDS
