/* Which service `login` and `logout` are about. */
#pragma once

#include "client/cli/common/cli.h"
#include "client/config/settings.h"

#define ESC_PULUMI_CLOUD "https://api.pulumi.com"

extern const struct esc_flag_spec esc_flag_cloud_url;

/* From the command line, or NULL. */
int esc_address_given(struct esc_cli *cli, const char **ret, struct esc_err *err);
/* From Pulumi's variables, the store in use or Pulumi's files, or NULL. */
int esc_address_implied(struct esc_cli *cli, const struct esc_settings *settings, const char **ret,
			struct esc_err *err);
/* Refuses what takes no token, and gives the spelling that --store would have. */
int esc_address_check(struct esc_arena *arena, const char **address, struct esc_err *err);
/* What messages call it. */
const char *esc_address_label(const char *address);
