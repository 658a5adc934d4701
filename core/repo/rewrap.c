#include "core/repo/rewrap.h"

#include "core/base/backoff.h"
#include "core/base/base64.h"
#include "core/repo/items/items.h"
#include "core/repo/log/log.h"

/* Empty if the record is damaged. */
static struct esc_str wrapped_in(const json_t *record, struct esc_arena *arena) {
	struct esc_str wrapped;
	return esc_base64_decode(arena, esc_layout_text(json_object_get(record, "key"), arena),
				 &wrapped)
		       ? wrapped
		       : ESC_STR("");
}

struct census {
	struct esc_key_state *keying;
	struct esc_key_shares shares;
};

static struct esc_key_share *share_of(struct census *census, struct esc_str wrapped) {
	struct esc_key_state *keying = census->keying;
	struct esc_key_shares *shares = &census->shares;
	struct esc_key_label label = esc_key_label_of(wrapped);
	if (!label.id.len)
		label.id = keying->in_force.generation ? keying->meta.leaving
						       : esc_str_of(keying->in_force.wrapper->id);
	for (size_t i = 0; i < shares->count; i++)
		if (esc_key_label_eq(shares->items[i].label, label))
			return &shares->items[i];
	label.id = esc_arena_copy(&keying->arena, label.id);
	ESC_APPEND(&keying->arena, shares->items, shares->count, (struct esc_key_share){ label });
	return keying->arena.exhausted ? NULL : &shares->items[shares->count - 1];
}

static int count_one(void *context, const struct esc_item *item, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_JSON(json) = esc_layout_decode(item->value);
	struct esc_key_share *share = share_of(context, wrapped_in(json, &arena));
	if (!share)
		return esc_fail_memory(err);
	share->count++;
	return esc_layout_check(item, err);
}

int esc_key_state_count(struct esc_key_state *keying, struct esc_key_shares *ret,
			struct esc_err *err) {
	struct census census = { keying };
	int rc = share_of(&census, keying->meta.audit_key)
			 ? esc_repo_each_environment(keying->repo, count_one, &census, err)
			 : esc_fail_memory(err);
	*ret = census.shares;
	return rc;
}

static int commit_meta(struct esc_repo *repo, const struct esc_meta *meta,
		       const struct esc_event *event, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	int rc = esc_meta_write(repo, meta, &arena, &commit, err);
	return rc != 0 ? rc : esc_chain_commit(repo, &commit, event, 1, err);
}

int esc_rewrap_begin(const struct esc_key_state *keying, const struct esc_choice *next,
		     const struct esc_event *event, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_choice choice = { .ring = next->ring,
				     .wrapper = next->wrapper,
				     .generation = keying->in_force.generation + 1 };
	struct esc_meta meta = keying->meta;
	meta.leaving = esc_str_of(keying->in_force.wrapper->id);
	int rc = esc_meta_wrap(&meta, &choice, &keying->repo->audit_key, &arena, err);
	return rc != 0 ? rc : commit_meta(keying->repo, &meta, event, err);
}

int esc_rewrap_end(const struct esc_key_state *keying, const struct esc_event *event,
		   struct esc_err *err) {
	struct esc_meta meta = keying->meta;
	meta.leaving = ESC_STR("");
	return commit_meta(keying->repo, &meta, event, err);
}

struct sweep {
	const struct esc_key_state *keying;
	struct esc_err damage; /* the first */
	const char *way_out;   /* besides a backup; NULL while there is no damage */
};

/* Only the record's key is touched. It is announced, so that no process keeps the old one.
 * Returns 1 if the record has changed since it was read. */
static int try_rewrap(const struct esc_key_state *keying, const struct esc_item *item,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(key);
	ESC_JSON(json) = esc_layout_decode(item->value);
	struct esc_str wrapped = wrapped_in(json, &arena),
		       id = esc_layout_text(json_object_get(json, "id"), &arena);
	if (esc_key_label_eq(esc_key_label_of(wrapped), esc_key_label_of(keying->meta.audit_key)))
		return 0;
	int rc = esc_data_key_unwrap(keying->repo, id, wrapped, &key, err);
	if (rc == 0)
		rc = esc_choice_wrap(&keying->in_force, id, &key, &arena, &wrapped, err);
	if (rc != 0)
		return rc;
	if (json_object_set_new(json, "key", esc_layout_string(esc_base64_encode(&arena, wrapped))))
		return esc_fail_memory(err);
	struct esc_guard guards[] = { { ESC_META, keying->meta.version },
				      { item->key, item->version } };
	struct esc_write write = { .kind = ESC_PUT,
				   .key = item->key,
				   .value = esc_layout_encode(&arena, json_incref(json)),
				   .announced = true };
	if (arena.exhausted)
		return esc_fail_memory(err);
	struct esc_store *store = keying->repo->store;
	size_t guard = 0;
	rc = store->ops->commit(store,
				&(struct esc_commit){ .guards = guards,
						      .guard_count = ESC_COUNT(guards),
						      .writes = &write,
						      .write_count = 1 },
				&guard, err);
	return rc == ESC_CAS_FAILED && guard == 1 ? 1 : rc;
}

/* Returns 0, so that the sweep goes on. */
static int note_damage(struct sweep *sweep, const struct esc_item *item, const char *way_out) {
	if (!sweep->way_out) {
		(void)esc_layout_damaged(esc_layout_name(item->key), &sweep->damage);
		sweep->way_out = way_out;
	}
	return 0;
}

static int rewrap_one(void *context, const struct esc_item *item, struct esc_err *err) {
	struct sweep *sweep = context;
	struct esc_backoff backoff = { 0 };
	if (item->is_damaged) /* rewriting it would give the damage a good checksum */
		return note_damage(sweep, item, "");
	int rc = try_rewrap(sweep->keying, item, err);
	while (rc > 0) {
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "%s keeps being changed by others",
					ESC_QUOTE(esc_layout_name(item->key)));
		ESC_ARENA(arena);
		struct esc_item again;
		rc = esc_repo_get(sweep->keying->repo, item->key, &arena, &again, err);
		again.key = item->key;
		if (rc == 0 && again.version)
			rc = try_rewrap(sweep->keying, &again, err);
	}
	return rc == -EBADMSG ? note_damage(sweep, item, ", or delete that environment") : rc;
}

int esc_rewrap_all(const struct esc_key_state *keying, struct esc_err *err) {
	struct sweep sweep = { .keying = keying };
	int rc = esc_repo_each_environment(keying->repo, rewrap_one, &sweep, err);
	return rc == 0 && sweep.way_out
		       ? esc_fail(err, -EIO, "%s%s", sweep.damage.msg, sweep.way_out)
		       : rc;
}
