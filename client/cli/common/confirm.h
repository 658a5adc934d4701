/* Asking before something is removed for good. */
#pragma once

#include "client/cli/common/cli.h"

extern const struct esc_flag_spec esc_flag_yes;

/* By that flag, or by PULUMI_SKIP_CONFIRMATIONS. */
bool esc_is_confirmed(const struct esc_cli *cli);
/* -ECANCELED unless the user types the answer. */
int esc_confirm_removal(struct esc_cli *cli, struct esc_str what, const char *answer,
			struct esc_err *err);
