/* The paths and values that edits are given, and prompts to the user. Only the main thread may
 * call. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/lang/value/path.h"

extern const struct esc_flag_spec esc_flag_allow_empty;

/* Prompts on a terminal, without echo. Otherwise it reads standard input exactly, except that a
 * single line of text loses its line break. An empty secret is an error. */
int esc_read_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* The same, but the secret may be empty. */
int esc_read_any_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* Waits for a line on standard input. False at its end, or if `signals`, a signalfd, is ready. */
bool esc_wait_for_enter(int signals);

extern const struct esc_flag_spec esc_flag_yes;

/* Whether --yes or PULUMI_SKIP_CONFIRMATIONS makes asking unnecessary. */
bool esc_is_confirmed(const struct esc_cli *cli);
/* -ECANCELED unless the user types the answer. */
int esc_confirm_removal(struct esc_cli *cli, struct esc_str what, const char *answer,
			struct esc_err *err);
