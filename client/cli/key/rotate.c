/* escfs key rotate and new. */
#include "client/cli/key/key.h"
#include "client/config/master_key.h"
#include "core/keys/keyfile.h"
#include "core/service/audit/audit.h"

static const struct esc_flag_spec to_flag = { .name = "to",
					      .value = "KEY",
					      .help = "move to a key of this kind, or with this id",
					      .choices = "file|credential|vault|aws_kms" };

struct rotation {
	struct esc_client *client;
	struct esc_key_state *key_state;
	struct esc_arena *arena;
	const char *wanted;
};

static struct esc_event event_of(const struct rotation *rotation, const char *step,
				 struct esc_str from, const struct esc_master_key *to,
				 int outcome) {
	struct esc_event event =
		esc_event_of(&rotation->client->caller, "key", ESC_STR(""), outcome);
	event.detail = esc_arena_printf(rotation->arena, "%s from %.*s to %s", step, (int)from.len,
					from.ptr, to->id);
	return event;
}

/* Returns 1 if the store is under that key already, and the key has no newer version. */
static int begin(const struct rotation *rotation, struct esc_err *err) {
	struct esc_key_state *key_state = rotation->key_state;
	const struct esc_master_key *last = key_state->active.master_key;
	ESC_KEY_REF(next);
	int rc = esc_key_target_choose(&rotation->client->settings, key_state, rotation->wanted,
				       &next, err);
	if (rc != 0)
		return rc;
	if (!last->lifetime && strcmp(last->id, next.master_key->id) == 0)
		return 1;
	struct esc_event event =
		event_of(rotation, "begin", esc_str_of(last->id), next.master_key, 0);
	rc = esc_rewrap_begin(key_state, &next, &event, err);
	/* If another process came first, this one helps it. */
	if (rc != 0 && rc != ESC_CAS_FAILED)
		return esc_fail(err, rc, "the master key was not changed");
	uint32_t generation = key_state->active.generation;
	rc = esc_key_state_read(key_state, rotation->client->repo, err);
	if (rc == 0 && key_state->active.generation == generation)
		return esc_fail(err, -EBUSY,
				"the master key was not changed, because the store was upgraded "
				"meanwhile; try again");
	return rc;
}

/* After `meta` has changed under a rotation: returns 1 if it is still unfinished, as after an
 * upgrade, and 0 if another process has ended it. */
static int read_progress(const struct rotation *rotation, struct esc_err *err) {
	ESC_KEY_STATE(now);
	int rc = esc_key_state_read(&now, rotation->client->repo, err);
	if (rc != 0 || !now.meta.leaving.len ||
	    now.active.generation != rotation->key_state->active.generation)
		return rc;
	esc_arena_adopt(&rotation->key_state->arena, &now.arena);
	rotation->key_state->meta = now.meta;
	return 1;
}

/* A new key file takes its place before the end, so that an unfinished job always shows as one.
 * Returns 1 if it must be called again. */
static int finish(const struct rotation *rotation, struct esc_err *err) {
	const struct esc_key_state *key_state = rotation->key_state;
	const struct esc_master_key *next = key_state->active.master_key;
	int rc = esc_rewrap_all(key_state, err);
	if (rc == 0)
		rc = esc_keyfile_promote(next, err);
	struct esc_event event = event_of(rotation, "end", key_state->meta.leaving, next, rc);
	if (rc == 0)
		rc = esc_rewrap_end(key_state, &event, err);
	if (rc == ESC_CAS_FAILED)
		rc = read_progress(rotation, err);
	if (rc >= 0)
		return rc;
	(void)esc_audit_record(rotation->client->service, &event, ESC_BLOCKING,
			       &(struct esc_err){ 0 });
	return esc_fail(err, rc, "the rotation is unfinished; run it again once this is mended");
}

/* The keyring has the key files under their present names. */
static void tell(struct esc_buf *text, const char *next, struct esc_str last,
		 const struct esc_master_keyring *keyring) {
	esc_buf_printf(text, "The store is under the master key %s.\n", next);
	if (!last.len || esc_str_is(last, next))
		return;
	esc_buf_printf(text, "Earlier backups need the old key %s", ESC_QUOTE(last));
	for (size_t i = 0; i < keyring->count; i++)
		if (esc_str_is(last, keyring->keys[i]->id) && keyring->keys[i]->configured_path) {
			esc_buf_printf(text, ", which is kept in %s",
				       ESC_QUOTE_TEXT(keyring->keys[i]->location));
			break;
		}
	esc_buf_puts(text, ".\n");
}

static int report(const struct rotation *rotation, struct esc_err *err) {
	const struct esc_master_key *next = rotation->key_state->active.master_key;
	ESC_KEY_REF(now);
	ESC_BUF(text);
	(void)esc_master_reload(rotation->client->master, &now, &(struct esc_err){ 0 });
	tell(&text, next->id, rotation->key_state->meta.leaving, now.keyring);
	if (esc_keyfile_is_new(next) && rotation->key_state->meta.leaving.len)
		esc_buf_printf(&text, "The new key is in %s; keep a copy of that file.\n",
			       ESC_QUOTE_TEXT(next->configured_path));
	return esc_print_buf(&text, err);
}

static int rotate(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_KEY_STATE(key_state);
	const struct rotation rotation = { .client = &client,
					   .key_state = &key_state,
					   .arena = &cli->arena,
					   .wanted = esc_cli_value(cli, &to_flag, NULL) };
	if (rotation.wanted && !rotation.wanted[0])
		return esc_fail(err, ESC_USAGE, "the flag --to needs a value");
	int rc = esc_key_open(cli, &client, &key_state, err);
	if (rc == 0 && !key_state.meta.leaving.len)
		rc = begin(&rotation, err);
	if (rc < 0)
		return rc;
	const struct esc_master_key *next = key_state.active.master_key;
	if (rc == 0 && rotation.wanted && !esc_key_target_matches(rotation.wanted, next))
		return esc_fail(
			err, -EBUSY,
			"a rotation to %s came first; finish it with `escfs key rotate`, if "
			"`escfs key show` calls it unfinished, and try again",
			next->id);
	for (rc = key_state.meta.leaving.len > 0; rc > 0;)
		rc = finish(&rotation, err);
	return rc < 0 ? rc : report(&rotation, err);
}

static int make_key(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_KEY_STATE(key_state);
	ESC_KEY_REF(next);
	int rc = esc_key_open(cli, &client, &key_state, err);
	if (rc == 0)
		rc = esc_master_reload(client.master, &next, err);
	if (rc == 0)
		rc = esc_keyfile_add_new(next.keyring, esc_master_file(&client.settings),
					 &next.master_key, err);
	if (rc != 0)
		return rc;
	return esc_printf(
		err,
		"Made %s.\nCopy it, under that name, to every host of the store. Then run:\n"
		"    escfs key rotate --to %s\n",
		ESC_QUOTE_TEXT(next.master_key->location), next.master_key->id);
}

const struct esc_command esc_key_rotate_commands[] = {
	{ .words = "key new",
	  .summary = "Make a key file to hand out before a rotation",
	  .run = make_key },
	{ .words = "key rotate",
	  .summary = "Put the store under a new master key",
	  .run = rotate,
	  .flags = { &to_flag } },
	{ 0 },
};
