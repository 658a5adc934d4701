/* The commands that rotate credentials. */
#pragma once

#include "client/cli/cli.h"

/* In the order of the help, each with its comma. */
#define ESC_ROTATION_COMMANDS
