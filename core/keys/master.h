/* The master keys of a host, which wrap every other key. A wrapped key is labelled with the id of
 * the one that wrapped it, and opens only if the host's own configuration names that one. The
 * configuration is read again when it does not. Threads may share a master. */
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

struct esc_master;

/* Fills an empty ring. The first time, it may leave out keys that are seldom needed. */
typedef int esc_master_keyring_loader(const void *context, bool is_first,
				      struct esc_master_keyring *ring, struct esc_err *err);

/* The context must outlive the master. */
int esc_master_new(esc_master_keyring_loader *load, const void *context, struct esc_master **ret,
		   struct esc_err *err);
void esc_master_free(struct esc_master *master);

/* A store that has only ever had one key file has no labels. Then both fields are zero. */
struct esc_key_label {
	uint32_t generation; /* counts the rotations */
	struct esc_str id;
};

struct esc_key_label esc_key_label_of(struct esc_str wrapped);

static inline bool esc_key_label_eq(struct esc_key_label a, struct esc_key_label b) {
	return a.generation == b.generation && esc_str_eq(a.id, b.id);
}

/* One key of a ring, which lasts as long as this does. */
struct esc_choice {
	struct esc_master_keyring *ring;
	const struct esc_master_key *wrapper;
	uint32_t generation;
};

#define ESC_CHOICE(name) ESC_AUTO(esc_choice_done) struct esc_choice name = { 0 }

void esc_choice_done(struct esc_choice *choice);
int esc_choice_wrap(const struct esc_choice *choice, struct esc_str purpose,
		    const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err);
/* The same for the first use of a master key: it must exist, and give back what it wrapped. */
int esc_choice_bind(const struct esc_choice *choice, struct esc_str purpose,
		    const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err);

/* Reads the configuration again, and chooses the key for a new store, which may be NULL. */
int esc_master_reload(struct esc_master *master, struct esc_choice *ret, struct esc_err *err);
/* Unwraps, and chooses the key that could. -ENOKEY if the host lacks the one on the label, and
 * -EBADMSG, with no message, if none that fits the label can; the ring is set even then. */
int esc_master_find(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		    struct esc_key *ret_key, struct esc_choice *ret, struct esc_err *err);
/* The same, but what a service answers is used again for its lifetime. */
int esc_master_unwrap(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret, struct esc_err *err);
/* -ENOKEY if the configuration, as last read, names no key with this id. */
int esc_master_must_have(struct esc_master *master, struct esc_str id, struct esc_err *err);
/* Wipes the answers that have expired, or all of them. */
void esc_master_forget(struct esc_master *master, bool all);
