#include "client/config/local_state.h"

#include <ctype.h>

#include "client/config/store.h"
#include "core/base/digest.h"
#include "core/keys/keyfile.h"
#include "core/repo/upgrade.h"
#include "core/store/sqlite.h"

enum {
	LEGIBLE_BYTES = 64,
	DIGEST_BYTES = 8
};

/* As much of the address as a person needs, and a digest to keep like ones apart. */
static const char *folder_of(const struct esc_settings *settings, struct esc_arena *arena) {
	ESC_BUF(path);
	esc_buf_printf(&path, "%s/", settings->state);
	const char *place = strchr(settings->store, ':') + 1;
	place += strspn(place, "/");
	for (size_t i = 0; i < LEGIBLE_BYTES && place[i]; i++)
		esc_buf_putc(&path, isalnum((unsigned char)place[i]) ? place[i] : '-');
	esc_buf_putc(&path, '.');
	struct esc_digest digest = esc_digest_of(esc_str_of(settings->store));
	for (size_t i = 0; i < DIGEST_BYTES; i++)
		esc_buf_printf(&path, "%02x", digest.bytes[i]);
	return esc_buf_to_arena(&path, arena).ptr;
}

const char *esc_loss_directory(const struct esc_settings *settings, struct esc_arena *arena) {
	return settings->kind == ESC_STORE_DIRECTORY ? settings->store : folder_of(settings, arena);
}

int esc_local_state_open(struct esc_local_state *state, const struct esc_settings *settings,
			 bool may_make, struct esc_err *err) {
	const char *folder = folder_of(settings, &state->arena);
	const char *key = esc_arena_printf(&state->arena, "%s/audit.key", folder).ptr;
	if (state->arena.exhausted)
		return esc_fail_memory(err);
	if (!may_make && !esc_sqlite_exists(folder))
		return 0;
	int rc = esc_sqlite_open(folder, &state->store, err);
	if (rc == 0)
		rc = esc_repo_is_new(state->store, err);
	if (rc > 0)
		rc = esc_keyfile_make(key, err);
	if (rc == 0)
		rc = esc_keyfile_open(key, &state->key, err);
	if (rc == 0)
		rc = esc_repo_open(state->store, state->key, &state->repo, err);
	if (rc >= 0)
		rc = esc_format_adopt_directory(settings, folder, state->repo, err);
	if (rc == 0)
		esc_upgrade_automatically(state->repo);
	return rc < 0 ? esc_fail(err, rc, "cannot keep this host's policy and log") : 0;
}

void esc_local_state_done(struct esc_local_state *state) {
	esc_repository_free(state->repo);
	esc_master_free(state->key);
	esc_store_free(state->store);
	esc_arena_done(&state->arena);
}
