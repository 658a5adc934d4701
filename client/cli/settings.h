/* Where things are kept: from the flag, the process's environment, config.yaml or the defaults. */
#pragma once

#include "client/cli/cli.h"

/* The paths are absolute, and live in the command's arena. */
struct esc_settings {
	const char *store, *master_key;
	int64_t audit_retention; /* 0 keeps the log for ever */
};

int esc_settings_read(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err);
