/* The item `meta`, which holds the store's format and its audit key. The master key that wraps the
 * audit key is the active one: that is how every process, on every host, learns of a rotation.
 *
 * Format 2 wraps the audit key for another purpose than format 1, and signs the whole item. So a
 * `meta` that is changed to say format 1 does not unwrap, and no other change verifies.
 *
 * A key state owns its arena and has one user at a time. Threads may share a key check. */
#pragma once

#include <pthread.h>

#include "core/repo/items/layout.h"

#define ESC_DOWNGRADED                                                                             \
	"the store is damaged: it has gone back to format 1, which is not authenticated, after "   \
	"this host saw it in format 2"

struct esc_meta {
	uint64_t version;
	enum esc_stage stage;
	struct esc_str audit_key; /* wrapped */
	struct esc_str leaving;   /* during a rotation, the id of the old master key */
	struct esc_str stored;    /* so that members which this version does not know are kept */
};

/* Fails with advice to restore a backup, since no repair can mend `meta`. */
int esc_meta_damaged(struct esc_err *err);
/* Reads `meta` without verifying it, which needs no key. */
int esc_meta_peek(struct esc_store *store, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err);
/* Reads and verifies `meta`, and brings the repository's stage up to date. */
int esc_meta_read(struct esc_repo *repo, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err);
/* Refuses a store in format 1 that has a pin. Any other store gets its pins, now or when this
 * process sees it reach format 2. esc_pin_init() describes the arguments. */
int esc_meta_check_pins(struct esc_repository *repository, const char *folder, const char *address,
			const char *alias, struct esc_err *err);
/* Wraps the audit key under that master key, for the format that `meta` has. */
int esc_meta_wrap(struct esc_meta *meta, const struct esc_key_ref *ref,
		  const struct esc_key *audit_key, struct esc_arena *arena, struct esc_err *err);
int esc_meta_encode(const struct esc_repo *repo, const struct esc_meta *meta,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* Adds `meta` to a commit, guarded by the version that was read. */
int esc_meta_write(const struct esc_repo *repo, const struct esc_meta *meta,
		   struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);
/* Binds a new store to the configuration's first key. Returns 1, or 0 if another process did. */
int esc_meta_make(struct esc_repo *repo, struct esc_err *err);

/* A store's `meta` as it was read, and the active master key. */
struct esc_key_state {
	struct esc_repo *repo;
	struct esc_arena arena;
	struct esc_meta meta;
	struct esc_key_ref active;
};

#define ESC_KEY_STATE(name) ESC_AUTO(esc_key_state_done) struct esc_key_state name = { 0 }

/* `repository` must come from esc_repo_open(). */
int esc_key_state_read(struct esc_key_state *state, struct esc_repository *repository,
		       struct esc_err *err);
void esc_key_state_done(struct esc_key_state *state);

/* A periodic check that this process may still use the master key. With it, disabling the key in
 * its key service also ends the use of cached values. Times are on the steady clock. */
struct esc_key_check {
	pthread_mutex_t mutex;
	_Atomic int64_t due; /* when to ask again; INT64_MAX for never */
	int64_t expires;
	struct esc_arena arena;
	struct esc_meta meta; /* as last read, so that asking does not need the store */
	int failure;
	int64_t retry;
	struct esc_err reason;
};

/* Runs the first check, and gives the repository its audit and signing keys. */
int esc_key_check_start(struct esc_key_check *check, struct esc_repo *repo, struct esc_err *err);
/* Never waits. */
bool esc_key_check_is_due(const struct esc_key_check *check);
/* Checks again if that is due, or if `meta` now names another master key. */
int esc_key_check_renew(struct esc_key_check *check, struct esc_repo *repo, bool may_have_changed,
			struct esc_err *err);
void esc_key_check_done(struct esc_key_check *check);
