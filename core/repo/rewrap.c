#include "core/repo/rewrap.h"

#include "core/base/backoff.h"
#include "core/base/encoding.h"
#include "core/repo/items/items.h"
#include "core/repo/log/log.h"

/* Empty if the record is damaged. */
static struct esc_str wrapped_in(const json_t *record, struct esc_arena *arena) {
	struct esc_str wrapped;
	return esc_base64_decode(arena, esc_layout_text(record, "key", arena), &wrapped)
		       ? wrapped
		       : ESC_STR("");
}

struct counter {
	struct esc_key_state *state;
	struct esc_key_usages usages;
};

static struct esc_key_usage *usage_of(struct counter *counter, struct esc_str wrapped) {
	struct esc_key_state *state = counter->state;
	struct esc_key_usages *usages = &counter->usages;
	struct esc_key_label label = esc_key_label_of(wrapped);
	if (!label.id.len)
		label.id = state->active.generation ? state->meta.leaving
						    : esc_str_of(state->active.master_key->id);
	for (size_t i = 0; i < usages->count; i++)
		if (esc_key_label_eq(usages->items[i].label, label))
			return &usages->items[i];
	label.id = esc_arena_copy(&state->arena, label.id);
	ESC_APPEND(&state->arena, usages->items, usages->count,
		   (struct esc_key_usage){ .label = label });
	return state->arena.exhausted ? NULL : &usages->items[usages->count - 1];
}

static int count_one(void *context, const struct esc_item *item, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_JSON(json) = esc_layout_decode(item->value);
	struct esc_key_usage *usage = usage_of(context, wrapped_in(json, &arena));
	if (!usage)
		return esc_fail_memory(err);
	usage->count++;
	return esc_layout_check(item, err);
}

int esc_key_state_count(struct esc_key_state *state, struct esc_key_usages *ret,
			struct esc_err *err) {
	struct counter counter = { .state = state };
	int rc = usage_of(&counter, state->meta.audit_key)
			 ? esc_repo_each_environment(state->repo, count_one, &counter, err)
			 : esc_fail_memory(err);
	*ret = counter.usages;
	return rc;
}

static int commit_meta(struct esc_repo *repo, const struct esc_meta *meta,
		       const struct esc_event *event, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	int rc = esc_meta_write(repo, meta, &arena, &commit, err);
	return rc != 0 ? rc : esc_chain_commit(repo, &commit, event, 1, err);
}

int esc_rewrap_begin(const struct esc_key_state *state, const struct esc_key_ref *next,
		     const struct esc_event *event, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_key_ref ref = { .keyring = next->keyring,
				   .master_key = next->master_key,
				   .generation = state->active.generation + 1 };
	struct esc_meta meta = state->meta;
	meta.leaving = esc_str_of(state->active.master_key->id);
	int rc = esc_meta_wrap(&meta, &ref, &state->repo->audit_key, &arena, err);
	return rc != 0 ? rc : commit_meta(state->repo, &meta, event, err);
}

int esc_rewrap_end(const struct esc_key_state *state, const struct esc_event *event,
		   struct esc_err *err) {
	struct esc_meta meta = state->meta;
	meta.leaving = ESC_STR("");
	return commit_meta(state->repo, &meta, event, err);
}

struct progress {
	const struct esc_key_state *state;
	struct esc_err damage; /* the first */
	const char *advice;    /* added to the message; NULL while there is no damage */
};

/* Changes only the record's wrapped key, and announces that, so that no process keeps the old one.
 * Returns 1 if the record has changed since it was read. */
static int try_rewrap(const struct esc_key_state *state, const struct esc_item *item,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(key);
	ESC_JSON(json) = esc_layout_decode(item->value);
	struct esc_str wrapped = wrapped_in(json, &arena), id = esc_layout_text(json, "id", &arena);
	if (esc_key_label_eq(esc_key_label_of(wrapped), esc_key_label_of(state->meta.audit_key)))
		return 0;
	int rc = esc_data_key_unwrap(state->repo, id, wrapped, &key, err);
	if (rc == 0)
		rc = esc_key_ref_wrap(&state->active, id, &key, &arena, &wrapped, err);
	if (rc != 0)
		return rc;
	if (json_object_set_new(json, "key", esc_layout_string(esc_base64_encode(&arena, wrapped))))
		return esc_fail_memory(err);
	struct esc_guard guards[] = { { ESC_META, state->meta.version },
				      { item->key, item->version } };
	struct esc_write write = { .kind = ESC_PUT,
				   .key = item->key,
				   .value = esc_layout_encode(&arena, json_incref(json)),
				   .announced = true };
	if (arena.exhausted)
		return esc_fail_memory(err);
	struct esc_store *store = state->repo->store;
	size_t guard = 0;
	rc = store->ops->commit(store,
				&(struct esc_commit){ .guards = guards,
						      .guard_count = ESC_COUNT(guards),
						      .writes = &write,
						      .write_count = 1 },
				&guard, err);
	return rc == ESC_CAS_FAILED && guard == 1 ? 1 : rc;
}

/* Remembers the first damaged record. Returns 0, so that the others are still rewrapped. */
static int record_damage(struct progress *progress, const struct esc_item *item,
			 const char *advice) {
	if (!progress->advice) {
		(void)esc_layout_damaged(esc_layout_name(item->key), &progress->damage);
		progress->advice = advice;
	}
	return 0;
}

static int rewrap_one(void *context, const struct esc_item *item, struct esc_err *err) {
	struct progress *progress = context;
	struct esc_backoff backoff = { 0 };
	if (item->is_damaged) /* rewriting it would give the damage a good checksum */
		return record_damage(progress, item, "");
	int rc = try_rewrap(progress->state, item, err);
	while (rc > 0) {
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "%s keeps being changed by others",
					ESC_QUOTE(esc_layout_name(item->key)));
		ESC_ARENA(arena);
		struct esc_item again;
		rc = esc_repo_get(progress->state->repo, item->key, &arena, &again, err);
		again.key = item->key;
		if (rc == 0 && again.version)
			rc = try_rewrap(progress->state, &again, err);
	}
	return rc == -EBADMSG ? record_damage(progress, item, ", or delete that environment") : rc;
}

int esc_rewrap_all(const struct esc_key_state *state, struct esc_err *err) {
	struct progress progress = { .state = state };
	int rc = esc_repo_each_environment(state->repo, rewrap_one, &progress, err);
	return rc == 0 && progress.advice
		       ? esc_fail(err, -EIO, "%s%s", progress.damage.msg, progress.advice)
		       : rc;
}
