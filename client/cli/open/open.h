/* What `open` and `run` share. The values live in the command's arena. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/lang/value/path.h"

extern const struct esc_flag_spec esc_flag_lifetime;

/* Opens the environment of the first operand. The store is closed again on return. */
int esc_open_values(struct esc_cli *cli, struct esc_path path, const struct esc_value **ret,
		    struct esc_err *err);
