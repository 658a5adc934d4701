/* A master key in a file: 32 bytes as one line of base64. Beside PATH lie its kin, which are named
 * by their fingerprints, so that none ever replaces another: PATH.new-ID is yet to take its place,
 * and PATH.old-ID has had it. */
#pragma once

#include "core/keys/master.h"

#define ESC_KIND_FILE "file"

/* Makes a key and its directory. A key that is there already is kept. */
int esc_keyfile_make(const char *path, struct esc_err *err);
/* A master of this one file and its kin. The path is borrowed. */
int esc_keyfile_open(const char *path, struct esc_master **ret, struct esc_err *err);

/* Adds the key, with the kind and `home` of the model, or else notes the flaw and returns NULL. */
const struct esc_master_key *esc_keyfile_add(struct esc_master_keyring *ring, const char *path,
					     struct esc_master_key model);
/* The same for a file that the configuration names, perhaps with its kin. */
const struct esc_master_key *esc_keyfile_add_home(struct esc_master_keyring *ring, const char *path,
						  bool with_kin);

/* Makes PATH.new-ID, with the owner, group and mode of PATH as far as it may, and adds it. */
int esc_keyfile_add_new(struct esc_master_keyring *ring, const char *path,
			const struct esc_master_key **ret, struct esc_err *err);
bool esc_keyfile_is_new(const struct esc_master_key *wrapper);
/* Moves a new key to its home, once what is there has its name as an old one. It may be repeated.
 */
int esc_keyfile_promote(const struct esc_master_key *wrapper, struct esc_err *err);
