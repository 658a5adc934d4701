/* The commands for logging in to a service. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_ACCOUNT_COMMANDS
