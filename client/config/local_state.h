/* What this host keeps for its mounts of a server: who may read, and who did. It is a repository of
 * its own, with no definition in it. It owns its store and key, and threads may share it. */
#pragma once

#include "client/config/settings.h"
#include "core/repo/repo.h"

struct esc_local_state {
	struct esc_repository *repo;
	struct esc_master *key; /* signs the log, and opens nothing of the service's */
	struct esc_store *store;
	struct esc_arena arena; /* for the path that the key borrows */
};

/* Where this host counts the audit records that it could not write to the store, of any kind. */
const char *esc_loss_directory(const struct esc_settings *settings, struct esc_arena *arena);

/* If there is no such state and none may be made, the repository stays NULL. */
int esc_local_state_open(struct esc_local_state *state, const struct esc_settings *settings,
			 bool may_make, struct esc_err *err);
void esc_local_state_done(struct esc_local_state *state);
