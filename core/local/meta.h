/* The item `meta`. The master key that wraps its audit key is the one in force: that is how every
 * process, on every host, learns of a new one. */
#pragma once

#include <pthread.h>

#include "core/local/layout.h"

#define ESC_META ESC_STR("meta")

struct esc_meta {
	uint64_t version;
	json_int_t format;
	struct esc_str audit_key; /* wrapped */
	struct esc_str leaving;   /* while a rotation is unfinished, the id of the last key */
};

int esc_meta_read(struct esc_local *local, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err);
/* Adds it to a commit, which then holds only at its version. */
void esc_meta_write(const struct esc_meta *meta, struct esc_arena *arena,
		    struct esc_commit *commit);
/* Binds a new store to the first key of the configuration. Returns 1, or 0 if it was bound. */
int esc_meta_make(struct esc_local *local, struct esc_err *err);

/* Where a store stands. */
struct esc_keying {
	struct esc_local *local;
	struct esc_arena arena;
	struct esc_meta meta;
	struct esc_choice in_force;
};

#define ESC_KEYING(name) ESC_AUTO(esc_keying_done) struct esc_keying name = { 0 }

/* The source is one from esc_local_open. */
int esc_keying_read(struct esc_keying *keying, struct esc_source *source, struct esc_err *err);
void esc_keying_done(struct esc_keying *keying);

/* That this process may still use the master key. A service is asked again and again, so that
 * disabling its key also ends the use of what has been evaluated. Times are on the steady clock. */
struct esc_proof {
	pthread_mutex_t mutex;
	_Atomic int64_t due; /* when to ask again; INT64_MAX for never */
	int64_t expires;
	struct esc_arena arena;
	struct esc_str audit_key; /* as last read, so that asking does not need the store */
	int failure;
	int64_t retry;
	struct esc_err reason;
};

/* Makes the first proof, and gives the source its audit key. */
int esc_proof_start(struct esc_proof *proof, struct esc_local *local, struct esc_err *err);
/* Never waits. */
bool esc_proof_is_due(const struct esc_proof *proof);
/* Asks again if that is due, or if `meta` may have changed and has. */
int esc_proof_renew(struct esc_proof *proof, struct esc_local *local, bool may_have_changed,
		    struct esc_err *err);
void esc_proof_done(struct esc_proof *proof);
