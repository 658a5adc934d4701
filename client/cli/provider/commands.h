/* The commands that set up logins. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_PROVIDER_COMMANDS
