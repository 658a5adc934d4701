/* escfs run --watch. */
#pragma once

#include "client/cli/common/cli.h"

extern const struct esc_flag_spec esc_flag_signal, esc_flag_grace;

/* `path` is the program's. */
int esc_rerun(struct esc_cli *cli, const char *path, bool hides_secrets, struct esc_err *err);
