/* The master keys of a host, which wrap every other key. A wrapped key is labelled with the id of
 * the one that wrapped it, and opens only if the host's own configuration names that one. The
 * configuration is read again when it does not. Threads may share a master. */
#pragma once

#include "core/keys/master_key_ops.h"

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
