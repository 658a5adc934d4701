/* A master key in a file: 32 bytes as one line of base64. A rotation puts siblings beside PATH:
 * PATH.new-ID is to replace it, and PATH.old-ID is a key that was replaced. ID is the key's
 * fingerprint, so no sibling overwrites another.
 * Keys belong to the keyring that they are added to, which one thread fills at a time. */
#pragma once

#include "core/keys/master.h"

#define ESC_KIND_FILE "file"

/* Makes a key and its directory. A key that is there already is kept. */
int esc_keyfile_make(const char *path, struct esc_err *err);
/* Opens a master that has only this file and its siblings. The path must outlive it. */
int esc_keyfile_open(const char *path, struct esc_master **ret, struct esc_err *err);

/* Adds the key in a file, with the kind and the configured path of `like`. If the file cannot be
 * read, it keeps the reason in the keyring and returns NULL. */
const struct esc_master_key *esc_keyfile_add(struct esc_master_keyring *keyring, const char *path,
					     struct esc_master_key like);
/* Adds a key file that the configuration names, and optionally its siblings. */
const struct esc_master_key *esc_keyfile_add_configured(struct esc_master_keyring *keyring,
							const char *path, bool with_siblings);

/* Makes PATH.new-ID and adds it. It gets the owner, group and mode of PATH where that is
 * allowed. */
int esc_keyfile_add_new(struct esc_master_keyring *keyring, const char *path,
			const struct esc_master_key **ret, struct esc_err *err);
bool esc_keyfile_is_new(const struct esc_master_key *master_key);
/* Saves the current key as PATH.old-ID, and renames a new key to PATH. It is idempotent. */
int esc_keyfile_promote(const struct esc_master_key *master_key, struct esc_err *err);
