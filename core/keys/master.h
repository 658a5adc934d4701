/* The master keys of a host, which wrap every other key. A wrapped key is labelled with the id of
 * the master key that wrapped it, and unwraps only if this host's configuration names that key.
 * After a miss, the configuration is read again into a new keyring.
 * Ownership: a keyring owns its keys, and lives until the master and every reference have let go.
 * Threads: a master and its keys may be shared. A reference has one user at a time. */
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
	/* The key's name in a store, the same on every host: a fingerprint, or KIND:NAME for a key
	 * in a key service. It is never an address. */
	const char *id;
	const char *kind;            /* as the configuration calls it */
	const char *location;        /* a path, or a server */
	const char *configured_path; /* the key file that the configuration names; else NULL */
	int64_t lifetime; /* how long a service's answers are used; 0 for a key in memory */
};

/* A key may be kept where escfs cannot read it, so these are all that can be done with one. An
 * unreachable key service gives ESC_OUTAGE, and one that refuses gives -ENOKEY. */
struct esc_master_key_ops {
	int (*wrap)(const struct esc_master_key *master_key, struct esc_str purpose,
		    const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err);
	/* -EBADMSG, with no message, if this key did not wrap it for this purpose. */
	int (*unwrap)(const struct esc_master_key *master_key, struct esc_str purpose,
		      struct esc_str wrapped, struct esc_key *ret, struct esc_err *err);
	/* Checks that the key exists, before its first use. */
	int (*check)(const struct esc_master_key *master_key, struct esc_err *err);
};

/* The `check` of a key whose wrap() fails, and creates nothing, if the key does not exist. */
int esc_master_key_no_check(const struct esc_master_key *master_key, struct esc_err *err);

/* The master keys that a host's configuration named at one time, in its order. */
struct esc_master_keyring {
	struct esc_arena arena; /* holds the keys */
	const struct esc_master_key **keys;
	size_t count;
	const struct esc_master_key *first; /* for a new store; NULL if it could not be read */
	struct esc_err load_error; /* the first failure to read a key, which is then left out */
	_Atomic size_t refs;
};

static inline void esc_master_keyring_add(struct esc_master_keyring *keyring,
					  const struct esc_master_key *master_key) {
	ESC_APPEND(&keyring->arena, keyring->keys, keyring->count, master_key);
}

struct esc_master;

/* Fills an empty keyring. The first call may leave out keys that are seldom needed. */
typedef int esc_master_keyring_loader(const void *context, bool is_first,
				      struct esc_master_keyring *keyring, struct esc_err *err);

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

/* A reference to one master key. It keeps the key's keyring alive. */
struct esc_key_ref {
	struct esc_master_keyring *keyring;
	const struct esc_master_key *master_key;
	uint32_t generation;
};

#define ESC_KEY_REF(name) ESC_AUTO(esc_key_ref_done) struct esc_key_ref name = { 0 }

void esc_key_ref_done(struct esc_key_ref *ref);
int esc_key_ref_wrap(const struct esc_key_ref *ref, struct esc_str purpose,
		     const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err);
/* Wraps under a master key that is new to the store, and checks that the result unwraps. */
int esc_key_ref_bind(const struct esc_key_ref *ref, struct esc_str purpose,
		     const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err);

/* Reads the configuration again. `ret` refers to the key for a new store, which may be NULL. */
int esc_master_reload(struct esc_master *master, struct esc_key_ref *ret, struct esc_err *err);
/* Unwraps a key, and makes `ret` refer to the master key that did it. -ENOKEY if this host lacks
 * the key on the label. -EBADMSG, with no message, if no key that fits the label can unwrap it;
 * `ret` then still holds the keyring. */
int esc_master_find(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		    struct esc_key *ret_key, struct esc_key_ref *ret, struct esc_err *err);
/* Unwraps a key. A key service's answer is cached for the master key's lifetime. */
int esc_master_unwrap(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret, struct esc_err *err);
/* -ENOKEY if the configuration, as last read, names no key with this id. */
int esc_master_require(struct esc_master *master, struct esc_str id, struct esc_err *err);
/* Wipes the cached keys that have expired, or all of them. */
void esc_master_expire_cache(struct esc_master *master, bool all);
