/* The item `meta`. The master key that wraps its audit key is the one in force: that is how every
 * process, on every host, learns of a new one.
 *
 * Format 2 wraps the audit key for another purpose than format 1, and signs the whole item. So a
 * `meta` that is changed to say format 1 does not unwrap, and no other change verifies. */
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
	struct esc_str leaving;   /* while a rotation is unfinished, the id of the last key */
	struct esc_str stored;    /* so that members which this version does not know are kept */
};

/* No repair can mend this item. */
int esc_meta_damaged(struct esc_err *err);
/* Verifies nothing, and so needs no key. */
int esc_meta_peek(struct esc_store *store, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err);
/* Verifies it, and brings the source's stage up to date. */
int esc_meta_read(struct esc_repo *repo, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err);
/* Refuses a store in format 1 that has a pin. Any other store gets its pins, now or when this
 * process sees it reach format 2. esc_pin_init() describes the arguments. */
int esc_meta_check_pins(struct esc_source *source, const char *folder, const char *address,
			const char *alias, struct esc_err *err);
/* Wraps the audit key under that master key, for the format that `meta` has. */
int esc_meta_wrap(struct esc_meta *meta, const struct esc_choice *choice,
		  const struct esc_key *audit_key, struct esc_arena *arena, struct esc_err *err);
int esc_meta_encode(const struct esc_repo *repo, const struct esc_meta *meta,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* Adds it to a commit, which then holds only at its version. */
int esc_meta_write(const struct esc_repo *repo, const struct esc_meta *meta,
		   struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);
/* Binds a new store to the first key of the configuration. Returns 1, or 0 if it was bound. */
int esc_meta_make(struct esc_repo *repo, struct esc_err *err);

/* Where a store stands. */
struct esc_key_state {
	struct esc_repo *repo;
	struct esc_arena arena;
	struct esc_meta meta;
	struct esc_choice in_force;
};

#define ESC_KEY_STATE(name) ESC_AUTO(esc_key_state_done) struct esc_key_state name = { 0 }

/* The source is one from esc_repo_open. */
int esc_key_state_read(struct esc_key_state *keying, struct esc_source *source,
		       struct esc_err *err);
void esc_key_state_done(struct esc_key_state *keying);

/* That this process may still use the master key. A service is asked again and again, so that
 * disabling its key also ends the use of what has been evaluated. Times are on the steady clock. */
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

/* Makes the first proof, and gives the source its keys. */
int esc_key_check_start(struct esc_key_check *proof, struct esc_repo *repo, struct esc_err *err);
/* Never waits. */
bool esc_key_check_is_due(const struct esc_key_check *proof);
/* Asks again if that is due, or if `meta` may have changed and has. */
int esc_key_check_renew(struct esc_key_check *proof, struct esc_repo *repo, bool may_have_changed,
			struct esc_err *err);
void esc_key_check_done(struct esc_key_check *proof);
