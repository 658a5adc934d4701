/* Chooses the master key that a rotation leads to. */

#include "client/cli/key/key.h"
#include "client/config/master_key.h"
#include "client/config/master_key_section.h"
#include "core/keys/keyfile.h"

bool esc_key_target_matches(const char *wanted, const struct esc_master_key *wrapper) {
	return strcmp(wanted, wrapper->kind) == 0 || strcmp(wanted, wrapper->id) == 0;
}

static bool is_same(const struct esc_master_key *a, const struct esc_master_key *b) {
	return strcmp(a->id, b->id) == 0;
}

/* A new key that was never put in force, by a rotation that was interrupted, is still fresh. */
static int choose_fresh_file(const struct esc_key_state *key_state, const char *home,
			     struct esc_choice *ret, struct esc_err *err) {
	if (key_state->repo->store->is_shared)
		return esc_fail(err, -EINVAL,
				"other hosts may share this store, and need the new key first: run "
				"`escfs key new`, copy the file that it makes to every host, and "
				"run `escfs key rotate --to ID`");
	for (size_t i = 0; i < ret->ring->count; i++) {
		ret->wrapper = ret->ring->wrappers[i];
		if (esc_keyfile_is_new(ret->wrapper) && strcmp(ret->wrapper->home, home) == 0 &&
		    !is_same(ret->wrapper, key_state->in_force.wrapper))
			return 0;
	}
	return esc_keyfile_add_new(ret->ring, home, &ret->wrapper, err);
}

static int choose_named(const char *wanted, struct esc_choice *ret, struct esc_err *err) {
	for (size_t i = 0; i < ret->ring->count; i++) {
		ret->wrapper = ret->ring->wrappers[i];
		if (esc_key_target_matches(wanted, ret->wrapper))
			return 0;
	}
	return esc_fail(err, -ENOKEY,
			"this host has no master key of the kind or id %s; `escfs key show` lists "
			"those that it has",
			ESC_QUOTE_TEXT(wanted));
}

/* Only the first credential will do: a later one may be the key that was meant to be retired. */
static int choose_credential(const struct esc_master_settings *section, struct esc_choice *ret,
			     struct esc_err *err) {
	const struct esc_key_entry *first = NULL;
	for (size_t i = 0; section && !first && i < section->count; i++)
		if (section->entries[i].kind == ESC_KEY_IN_CREDENTIAL)
			first = &section->entries[i];
	if (!first)
		return esc_fail(err, -ENOKEY, "master_key in config.yaml names no credential");
	if (choose_named(ESC_KIND_CREDENTIAL, ret, &(struct esc_err){ 0 }) == 0 &&
	    strcmp(strrchr(ret->wrapper->whereabouts, '/') + 1, first->key.name) == 0)
		return 0;
	return esc_fail(err, -ENOKEY, "cannot use the credential %s: %s",
			ESC_QUOTE_TEXT(first->key.name), ret->ring->flaw.msg);
}

int esc_key_target_choose(const struct esc_settings *settings,
			  const struct esc_key_state *key_state, const char *wanted,
			  struct esc_choice *ret, struct esc_err *err) {
	const struct esc_master_key *in_force = key_state->in_force.wrapper;
	int rc = esc_master_reload(key_state->repo->master, ret, err);
	if (rc < 0)
		return rc;
	const char *kind = wanted ? wanted : in_force->kind;
	if (strcmp(kind, ESC_KIND_FILE) == 0)
		return choose_fresh_file(
			key_state, wanted ? esc_master_file(settings) : in_force->home, ret, err);
	if (strcmp(kind, ESC_KIND_CREDENTIAL) == 0) {
		rc = choose_credential(settings->master, ret, err);
		if (rc == 0 && !wanted && is_same(ret->wrapper, in_force))
			return esc_fail(err, -EINVAL,
					"escfs cannot make a credential: load a new one into every "
					"unit, name it first under master_key, and run this again");
		return rc;
	}
	if (wanted)
		return choose_named(wanted, ret, err);
	esc_choice_done(ret);
	*ret = key_state->in_force;
	ret->ring->holders++;
	return 0;
}
