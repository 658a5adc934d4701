/* Where things are kept: from the flag, the process's environment, config.yaml or the defaults. */
#pragma once

#include "client/cli/cli.h"
#include "client/providers/table.h"

#define ESC_CONFIG_VARIABLE "ESCFS_CONFIG_DIR"

/* The paths are absolute, and live in the command's arena. */
struct esc_settings {
	const char *folder; /* of the configuration */
	const char *store, *master_key;
	int64_t audit_retention; /* 0 keeps the log for ever */
	const char *issuer;      /* NULL if it is not set */
	struct esc_provider_setup *providers;
};

int esc_settings_read(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err);
/* The same where there is no store. What concerns one is left unset, and cannot make it fail. */
int esc_settings_read_for_providers(struct esc_cli *cli, struct esc_settings *ret,
				    struct esc_err *err);
