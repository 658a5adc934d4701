/* One master key. It may be kept where escfs cannot read it, so it is known only by what it does.
 * Threads may share it. */
#pragma once

#include "core/keys/key.h"

enum {
	ESC_KEY_ID_MAX = 255
};

static inline bool esc_key_id_is_remote(struct esc_str id) {
	return esc_str_has(id, ":");
}

struct esc_master_key {
	const struct esc_master_key_ops *ops;
	/* What a store knows it by, the same on every host: a fingerprint, or KIND:NAME for a key
	 * in a service. It is never an address. */
	const char *id;
	const char *kind;        /* as the configuration calls it */
	const char *whereabouts; /* a path, or a server */
	const char *home;        /* the key file that the configuration names; else NULL */
	int64_t lifetime;        /* how long a service's answers are used; 0 for a key in memory */
};

/* A service that is away gives ESC_KEY_OUTAGE, and one that refuses gives -ENOKEY. */
struct esc_master_key_ops {
	int (*wrap)(const struct esc_master_key *wrapper, struct esc_str purpose,
		    const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err);
	/* -EBADMSG, with no message, if this key did not wrap it for this purpose. */
	int (*unwrap)(const struct esc_master_key *wrapper, struct esc_str purpose,
		      struct esc_str wrapped, struct esc_key *ret, struct esc_err *err);
	/* Sees that the key exists, before its first use. May be NULL. */
	int (*check)(const struct esc_master_key *wrapper, struct esc_err *err);
};

enum {
	ESC_KEY_OUTAGE = -ENETDOWN
};

/* The master keys that a host's configuration named at one time, in its order. */
struct esc_master_keyring {
	struct esc_arena arena; /* holds them */
	const struct esc_master_key **wrappers;
	size_t count;
	const struct esc_master_key *first; /* for a new store; NULL if it could not be read */
	struct esc_err flaw; /* why the first one that is left out could not be read */
	_Atomic size_t holders;
};

static inline void esc_master_keyring_add(struct esc_master_keyring *ring,
					  const struct esc_master_key *wrapper) {
	ESC_APPEND(&ring->arena, ring->wrappers, ring->count, wrapper);
}
