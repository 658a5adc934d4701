/* What the commands for the master key share. Only the main thread may call. */
#pragma once

#include "client/cli/common/client.h"
#include "core/repo/items/meta.h"
#include "core/repo/rewrap.h"

/* Opens a store that is there, and refuses a service: the keys are for whoever can open the store
 * itself. */
int esc_key_open(struct esc_cli *cli, struct esc_client *client, struct esc_key_state *key_state,
		 struct esc_err *err);

/* Whether --to, a kind or an id, fits the key. */
bool esc_key_target_matches(const char *wanted, const struct esc_master_key *master_key);
/* Chooses the key that --to names or, with NULL, the successor of the active key. It may make a key
 * file. */
int esc_key_target_choose(const struct esc_settings *settings,
			  const struct esc_key_state *key_state, const char *wanted,
			  struct esc_key_ref *ret, struct esc_err *err);
