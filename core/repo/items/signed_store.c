/* The store as the rest of core/repo sees it. It signs what is written, and reports an item whose
 * signature is wrong or missing as damaged. It also guards every commit by the version of `meta`
 * that this process last read, so that nothing is written in a format that the store has left. */
#include "core/repo/items/items.h"

#include "core/base/backoff.h"
#include "core/repo/items/meta.h"
#include "core/repo/items/signature.h"

static struct esc_repo *repo_of(struct esc_store *store) {
	return (struct esc_repo *)((char *)store - offsetof(struct esc_repo, signed_store));
}

static struct esc_store *engine_of(struct esc_store *store) {
	return repo_of(store)->engine;
}

/* `stage` is from before the item was read, since an upgrade may have ended after that. */
static int verify(const struct esc_repo *repo, enum esc_stage stage, struct esc_item *item,
		  struct esc_arena *arena, struct esc_err *err) {
	if (!item->version || item->is_damaged || !esc_signature_is_needed(item->key))
		return 0;
	int signature = esc_signature_take(&repo->signing_key, item, arena, err);
	item->is_damaged = signature == ESC_SIGNATURE_WRONG ||
			   (signature == ESC_SIGNATURE_ABSENT && stage == ESC_STAGE_SIGNED);
	return ESC_MIN(signature, 0);
}

static int get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
	       struct esc_item *ret, struct esc_err *err) {
	struct esc_repo *repo = repo_of(store);
	enum esc_stage stage = repo->stage;
	int rc = repo->engine->ops->get(repo->engine, key, arena, ret, err);
	return rc != 0 ? rc : verify(repo, stage, ret, arena, err);
}

static int scan(struct esc_store *store, const struct esc_scan *wanted, struct esc_arena *arena,
		struct esc_items *ret, struct esc_err *err) {
	struct esc_repo *repo = repo_of(store);
	enum esc_stage stage = repo->stage;
	int rc = repo->engine->ops->scan(repo->engine, wanted, arena, ret, err);
	for (size_t i = 0; rc == 0 && !wanted->keys_only && i < ret->count; i++)
		rc = verify(repo, stage, &ret->items[i], arena, err);
	return rc;
}

/* The guard on `meta` comes after the given ones. */
static int try_commit(struct esc_repo *repo, const struct esc_commit *given, size_t *ret_guard,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	for (size_t i = 0; i < given->guard_count; i++)
		esc_commit_guard(&commit, &arena, given->guards[i].key, given->guards[i].version);
	/* The version is read first and set last, so the stage is never older than it. */
	esc_commit_guard(&commit, &arena, ESC_META, repo->meta_version);
	bool signs = repo->stage != ESC_STAGE_UNSIGNED;
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < given->write_count; i++) {
		struct esc_write write = given->writes[i];
		if (signs && write.kind == ESC_PUT && esc_signature_is_needed(write.key))
			rc = esc_signature_add(&repo->signing_key, write.key, &write.value, &arena,
					       err);
		esc_commit_write(&commit, &arena, write);
	}
	if (rc == 0 && arena.exhausted)
		rc = esc_fail_memory(err);
	return rc != 0 ? rc : repo->engine->ops->commit(repo->engine, &commit, ret_guard, err);
}

static int commit(struct esc_store *store, const struct esc_commit *given, size_t *ret_guard,
		  struct esc_err *err) {
	for (struct esc_backoff backoff = { 0 };;) {
		int rc = try_commit(repo_of(store), given, ret_guard, err);
		if (rc != ESC_CAS_FAILED || *ret_guard < given->guard_count)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY,
					"the store's keys keep being changed by others");
		ESC_ARENA(arena);
		rc = esc_meta_read(repo_of(store), &arena, &(struct esc_meta){ 0 }, err);
		if (rc != 0)
			return rc;
	}
}

static bool has_changed(struct esc_store *store, uint64_t position) {
	return engine_of(store)->ops->has_changed(engine_of(store), position);
}

static int changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		   struct esc_changed_keys *ret, struct esc_err *err) {
	return engine_of(store)->ops->changes(engine_of(store), since, arena, ret, err);
}

static int watch(struct esc_store *store, struct esc_err *err) {
	return engine_of(store)->ops->watch(engine_of(store), err);
}

static void destroy(struct esc_store *store) {
	(void)store;
}

static int snapshot(struct esc_store *store, struct esc_err *err) {
	return engine_of(store)->ops->snapshot(engine_of(store), err);
}

void esc_signed_store_init(struct esc_repo *repo) {
	static const struct esc_store_ops ops = { .get = get,
						  .scan = scan,
						  .commit = commit,
						  .has_changed = has_changed,
						  .changes = changes,
						  .watch = watch,
						  .destroy = destroy,
						  .snapshot = snapshot,
						  .space = esc_store_no_quota,
						  .compact = esc_store_unsupported };
	repo->signed_store =
		(struct esc_store){ .ops = &ops, .is_shared = repo->engine->is_shared };
	repo->store = &repo->signed_store;
}
