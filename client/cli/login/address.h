/* Chooses the service that `login` and `logout` act on. Results live in the command's arena. */
#pragma once

#include "client/cli/common/cli.h"
#include "client/config/settings.h"

#define ESC_PULUMI_CLOUD "https://api.pulumi.com"

extern const struct esc_flag_spec esc_flag_cloud_url;

/* The address on the command line, or NULL. */
int esc_address_given(struct esc_cli *cli, const char **ret, struct esc_err *err);
/* The address from Pulumi's variables, the store in use or Pulumi's files, or NULL. */
int esc_address_implied(struct esc_cli *cli, const struct esc_settings *settings, const char **ret,
			struct esc_err *err);
/* Refuses an address that takes no token, and normalises it as --store would. */
int esc_address_check(struct esc_arena *arena, const char **address, struct esc_err *err);
/* What messages call the address. */
const char *esc_address_label(const char *address);
