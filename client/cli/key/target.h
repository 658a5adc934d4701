/* Which key a rotation leads to. */
#pragma once

#include "client/config/settings.h"
#include "core/repo/items/meta.h"

/* Whether --to, a kind or an id, fits the key. */
bool esc_target_fits(const char *wish, const struct esc_master_key *wrapper);
/* With no wish, the successor of the key in force. It may make a key file. */
int esc_target_choose(const struct esc_settings *settings, const struct esc_key_state *keying,
		      const char *wish, struct esc_choice *ret, struct esc_err *err);
