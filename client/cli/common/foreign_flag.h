/* The flag of the commands that save into an environment which another user may own. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/service/env/save.h"

extern const struct esc_flag_spec esc_flag_allow_foreign;

/* ESC_FOREIGN_ALLOWED if the flag is given, and else `otherwise`. */
enum esc_foreign esc_cli_foreign(const struct esc_cli *cli, enum esc_foreign otherwise);
