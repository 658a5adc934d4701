/* Chooses the master key that a rotation leads to. */

#include "client/cli/key/key.h"
#include "client/config/master_key.h"
#include "client/config/master_key_section.h"
#include "core/keys/keyfile.h"

bool esc_key_target_matches(const char *wanted, const struct esc_master_key *master_key) {
	return strcmp(wanted, master_key->kind) == 0 || strcmp(wanted, master_key->id) == 0;
}

static bool is_same(const struct esc_master_key *a, const struct esc_master_key *b) {
	return strcmp(a->id, b->id) == 0;
}

/* A new key that was never put in force, by a rotation that was interrupted, is still fresh. */
static int choose_fresh_file(const struct esc_key_state *key_state, const char *configured_path,
			     struct esc_key_ref *ret, struct esc_err *err) {
	if (key_state->repo->store->is_shared)
		return esc_fail(err, -EINVAL,
				"other hosts may share this store, and need the new key first: run "
				"`escfs key new`, copy the file that it makes to every host, and "
				"run `escfs key rotate --to ID`");
	for (size_t i = 0; i < ret->keyring->count; i++) {
		ret->master_key = ret->keyring->keys[i];
		if (esc_keyfile_is_new(ret->master_key) &&
		    strcmp(ret->master_key->configured_path, configured_path) == 0 &&
		    !is_same(ret->master_key, key_state->active.master_key))
			return 0;
	}
	return esc_keyfile_add_new(ret->keyring, configured_path, &ret->master_key, err);
}

static int choose_named(const char *wanted, struct esc_key_ref *ret, struct esc_err *err) {
	for (size_t i = 0; i < ret->keyring->count; i++) {
		ret->master_key = ret->keyring->keys[i];
		if (esc_key_target_matches(wanted, ret->master_key))
			return 0;
	}
	return esc_fail(err, -ENOKEY,
			"this host has no master key of the kind or id %s; `escfs key show` lists "
			"those that it has",
			ESC_QUOTE_TEXT(wanted));
}

/* Only the first credential will do: a later one may be the key that was meant to be retired. */
static int choose_credential(const struct esc_master_settings *section, struct esc_key_ref *ret,
			     struct esc_err *err) {
	const struct esc_key_entry *first = NULL;
	for (size_t i = 0; section && !first && i < section->count; i++)
		if (section->entries[i].kind == ESC_KEY_IN_CREDENTIAL)
			first = &section->entries[i];
	if (!first)
		return esc_fail(err, -ENOKEY, "master_key in config.yaml names no credential");
	if (choose_named(ESC_KIND_CREDENTIAL, ret, &(struct esc_err){ 0 }) == 0 &&
	    strcmp(strrchr(ret->master_key->location, '/') + 1, first->key.name) == 0)
		return 0;
	return esc_fail(err, -ENOKEY, "cannot use the credential %s: %s",
			ESC_QUOTE_TEXT(first->key.name), ret->keyring->load_error.msg);
}

int esc_key_target_choose(const struct esc_settings *settings,
			  const struct esc_key_state *key_state, const char *wanted,
			  struct esc_key_ref *ret, struct esc_err *err) {
	const struct esc_master_key *active = key_state->active.master_key;
	int rc = esc_master_reload(key_state->repo->master, ret, err);
	if (rc < 0)
		return rc;
	const char *kind = wanted ? wanted : active->kind;
	if (strcmp(kind, ESC_KIND_FILE) == 0)
		return choose_fresh_file(
			key_state, wanted ? esc_master_file(settings) : active->configured_path,
			ret, err);
	if (strcmp(kind, ESC_KIND_CREDENTIAL) == 0) {
		rc = choose_credential(settings->master, ret, err);
		if (rc == 0 && !wanted && is_same(ret->master_key, active))
			return esc_fail(err, -EINVAL,
					"escfs cannot make a credential: load a new one into every "
					"unit, name it first under master_key, and run this again");
		return rc;
	}
	if (wanted)
		return choose_named(wanted, ret, err);
	esc_key_ref_done(ret);
	*ret = key_state->active;
	ret->keyring->refs++;
	return 0;
}
