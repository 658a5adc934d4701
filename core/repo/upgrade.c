#include "core/repo/upgrade.h"

#include <unistd.h>

#include "core/base/backoff.h"
#include "core/repo/items/signature.h"
#include "core/repo/log/log.h"
#include "core/store/upgrade_lock.h"

/* The wait after a failed upgrade, which may have called a key service or read the whole store. */
#define RETRY_PAUSE (10 * ESC_SECOND)
#define LOCK_TIMEOUT ESC_SECOND

enum {
	ITEMS_PER_PAGE = 32,
	/* A batch's guards and values fit in one plain transaction of etcd's. */
	BATCH_ITEMS = 48,
	BATCH_BYTES = ESC_STORE_VALUE_BYTES_MAX / 2,
	AUTOMATIC_TRIES = 3,
};

struct signing {
	struct esc_repo *repo;
	bool is_batched; /* otherwise `commit` collects every item, with no guards */
	struct esc_arena arena;
	struct esc_commit commit;
	size_t bytes;
};

#define SIGNING(name, ...) ESC_AUTO(signing_done) struct signing name = { __VA_ARGS__ }

static void signing_done(struct signing *signing) {
	esc_arena_done(&signing->arena);
}

/* An item that is damaged gets no signature, and so stays damaged. */
static int add_item(struct signing *signing, struct esc_item item, struct esc_err *err) {
	struct esc_commit *commit = &signing->commit;
	const struct esc_key *signer = &signing->repo->signing_key;
	struct esc_arena *arena = &signing->arena;
	if (item.is_damaged || !esc_signature_is_needed(item.key) ||
	    !esc_signature_fits(item.value))
		return 0;
	ESC_ARENA(scratch);
	int rc = esc_signature_take(signer, &item, &scratch, err);
	if (rc != ESC_SIGNATURE_ABSENT)
		return ESC_MIN(rc, 0);
	struct esc_write write = { .kind = ESC_PUT,
				   .key = esc_arena_copy(arena, item.key),
				   .value = item.value,
				   .announced = esc_str_starts(item.key, ESC_RECORD_PREFIX) };
	rc = esc_signature_add(signer, write.key, &write.value, arena, err);
	if (signing->is_batched)
		esc_commit_guard(commit, arena, write.key, item.version);
	esc_commit_write(commit, arena, write);
	signing->bytes += write.key.len + write.value.len;
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

/* Reads the batch's items again, after another process has changed one. */
static int refill(struct signing *signing, struct esc_err *err) {
	struct esc_store *engine = signing->repo->engine;
	const struct esc_commit stale = signing->commit;
	signing->commit = (struct esc_commit){ 0 };
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < stale.write_count; i++) {
		ESC_ARENA(scratch);
		struct esc_item item;
		rc = esc_store_get(engine, stale.writes[i].key, &scratch, &item, err);
		if (rc == 0)
			rc = add_item(signing, item, err);
	}
	return rc;
}

static int commit_batch(struct signing *signing, struct esc_err *err) {
	struct esc_repo *repo = signing->repo;
	struct esc_backoff backoff = { 0 };
	while (signing->commit.write_count) {
		esc_commit_guard(&signing->commit, &signing->arena, ESC_META, repo->meta_version);
		int rc = signing->arena.exhausted
				 ? esc_fail_memory(err)
				 : esc_store_commit(repo->engine, &signing->commit, err);
		if (rc == 0)
			break;
		if (rc == ESC_CAS_FAILED)
			rc = esc_backoff_wait(&backoff)
				     ? esc_meta_read(repo, &signing->arena, &(struct esc_meta){ 0 },
						     err)
				     : esc_fail(err, -EBUSY,
						"the store keeps being changed by others");
		/* Once another process has finished, an item with no signature is a forgery. */
		if (rc == 0 && repo->stage == ESC_STAGE_SIGNED)
			return ESC_CAS_FAILED;
		if (rc == 0)
			rc = refill(signing, err);
		if (rc != 0)
			return rc;
	}
	esc_arena_done(&signing->arena);
	*signing = (struct signing){ .repo = repo, .is_batched = true };
	return 0;
}

static int sign_item(void *context, const struct esc_item *item, struct esc_err *err) {
	struct signing *signing = context;
	int rc = add_item(signing, *item, err);
	bool is_full = signing->commit.write_count >= BATCH_ITEMS || signing->bytes >= BATCH_BYTES;
	return rc == 0 && signing->is_batched && is_full ? commit_batch(signing, err) : rc;
}

static int sign_prefix(struct signing *signing, const char *prefix, struct esc_err *err) {
	struct esc_scan scan = { .prefix = esc_str_of(prefix), .limit = ITEMS_PER_PAGE };
	int rc = esc_store_each(signing->repo->engine, scan, sign_item, signing, err);
	return rc == 0 && signing->is_batched ? commit_batch(signing, err) : rc;
}

/* Records are signed first. An older process can only write together with a record that it has
 * read, and it cannot read a signed one. */
static int sign_all(struct signing *signing, struct esc_err *err) {
	int rc = sign_prefix(signing, ESC_RECORD_PREFIX, err);
	if (rc == 0)
		rc = sign_prefix(signing, ESC_ENV_PREFIX, err);
	return rc != 0 ? rc : sign_prefix(signing, ESC_GONE_PREFIX, err);
}

int esc_upgrade_meta(struct esc_key_state *state, enum esc_stage stage, struct esc_err *err) {
	bool needs_wrapping = state->meta.stage == ESC_STAGE_UNSIGNED;
	state->meta.stage = stage;
	return needs_wrapping ? esc_meta_wrap(&state->meta, &state->active, &state->repo->audit_key,
					      &state->arena, err)
			      : 0;
}

/* Adds the new `meta` to the commit, and makes it. */
static int commit_stage(struct esc_key_state *state, enum esc_stage stage,
			struct esc_commit *commit, struct esc_arena *arena, struct esc_err *err) {
	const struct esc_event event = {
		.time = esc_clock_wall(),
		.count = 1,
		.kind = ESC_STR("upgrade"),
		.outcome = ESC_STR("ok"),
		.uid = geteuid(),
		.gid = getegid(),
		.pid = getpid(),
		.exe = ESC_STR(""),
		.path = ESC_STR(""),
		.detail =
			stage == ESC_STAGE_SIGNED ? ESC_STR("format 2") : ESC_STR("begin format 2"),
	};
	int rc = esc_upgrade_meta(state, stage, err);
	if (rc == 0)
		rc = esc_meta_write(state->repo, &state->meta, arena, commit, err);
	return rc != 0 ? rc : esc_chain_commit(state->repo, commit, &event, 1, err);
}

/* Every write of an item that needs a signature moves the feed, so one guard covers them all. */
static int upgrade_in_one_commit(struct esc_key_state *state, struct esc_err *err) {
	SIGNING(signing, .repo = state->repo);
	struct esc_store *engine = state->repo->engine;
	struct esc_changed_keys feed = { 0 };
	int rc = engine->ops->changes(engine, 0, &signing.arena, &feed, err);
	esc_commit_guard(&signing.commit, &signing.arena, ESC_STR(""), feed.position);
	if (rc == 0)
		rc = sign_all(&signing, err);
	return rc != 0 ? rc
		       : commit_stage(state, ESC_STAGE_SIGNED, &signing.commit, &signing.arena,
				      err);
}

/* ESC_CAS_FAILED, with no message, if another process changed what it had read. */
static int advance(struct esc_repo *repo, struct esc_err *err) {
	ESC_KEY_STATE(state);
	int rc = esc_key_state_read(&state, &repo->repository, err);
	if (rc != 0 || state.meta.stage == ESC_STAGE_SIGNED)
		return rc;
	if (state.meta.stage == ESC_STAGE_SIGNING) {
		SIGNING(signing, .repo = repo, .is_batched = true);
		rc = sign_all(&signing, err);
		return rc != 0 ? rc
			       : commit_stage(&state, ESC_STAGE_SIGNED, &(struct esc_commit){ 0 },
					      &state.arena, err);
	}
	if (!repo->engine->is_shared) {
		rc = upgrade_in_one_commit(&state, err);
		/* A directory whose items do not fit in memory together is upgraded in steps
		 * too. */
		if (rc != -ENOMEM || state.meta.stage != ESC_STAGE_UNSIGNED)
			return rc;
		esc_err_clear(err);
	}
	return commit_stage(&state, ESC_STAGE_SIGNING, &(struct esc_commit){ 0 }, &state.arena,
			    err);
}

static int advance_to_end(struct esc_repo *repo, size_t tries, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	while (repo->stage != ESC_STAGE_SIGNED) {
		ESC_ARENA(arena);
		int rc = advance(repo, err);
		if (rc == ESC_CAS_FAILED && (!--tries || !esc_backoff_wait(&backoff)))
			return esc_fail(err, -EBUSY, "the store keeps being changed by others");
		if (rc == 0 || rc == ESC_CAS_FAILED)
			rc = esc_meta_read(repo, &arena, &(struct esc_meta){ 0 }, err);
		if (rc != 0)
			return rc;
	}
	return 0;
}

/* A newer process looks like an older one while it starts, and while it tries an upgrade itself. */
static int take_lock(int lock, bool may_wait, struct esc_err *err) {
	int64_t deadline = may_wait ? esc_clock_monotonic() + LOCK_TIMEOUT : 0;
	for (struct esc_backoff backoff = { 0 };; esc_err_clear(err)) {
		int rc = esc_upgrade_lock_take(lock, err);
		if (rc != -EBUSY || esc_clock_monotonic() >= deadline ||
		    !esc_backoff_wait(&backoff))
			return rc;
	}
}

static int upgrade_directory(struct esc_repo *repo, bool may_wait, struct esc_err *err) {
	struct esc_upgrader *upgrader = &repo->upgrader;
	if (upgrader->lock < 0)
		upgrader->lock = esc_upgrade_lock_open(upgrader->directory, err);
	int rc = upgrader->lock < 0 ? upgrader->lock : take_lock(upgrader->lock, may_wait, err);
	if (rc < 0)
		return rc;
	rc = advance_to_end(repo, may_wait ? SIZE_MAX : AUTOMATIC_TRIES, err);
	esc_upgrade_lock_drop(upgrader->lock);
	upgrader->retry = esc_clock_monotonic() + RETRY_PAUSE;
	return rc;
}

void esc_upgrade_if_due(struct esc_repo *repo) {
	struct esc_upgrader *upgrader = &repo->upgrader;
	if (repo->stage == ESC_STAGE_SIGNED || !upgrader->is_automatic ||
	    atomic_exchange(&upgrader->is_busy, true))
		return;
	if (esc_clock_monotonic() >= upgrader->retry)
		(void)upgrade_directory(repo, false, &(struct esc_err){ 0 });
	upgrader->is_busy = false;
}

void esc_upgrade_prepare(struct esc_repository *repository, const char *directory) {
	struct esc_repo *repo = esc_repo_of(repository);
	if (repo->stage == ESC_STAGE_SIGNED)
		return;
	repo->upgrader.directory = esc_arena_copy(&repo->arena, esc_str_of(directory)).ptr;
	/* The descriptor is never closed, since the store outlives the repository. */
	repo->upgrader.lock = esc_upgrade_lock_open(directory, &(struct esc_err){ 0 });
}

void esc_upgrade_automatically(struct esc_repository *repository) {
	struct esc_repo *repo = esc_repo_of(repository);
	repo->upgrader.is_automatic = repo->upgrader.directory;
	esc_upgrade_if_due(repo);
}

int esc_upgrade(struct esc_repository *repository, struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	if (repo->stage == ESC_STAGE_SIGNED)
		return 0;
	int rc = repo->upgrader.directory ? upgrade_directory(repo, true, err)
					  : advance_to_end(repo, SIZE_MAX, err);
	return rc < 0 ? rc : 1;
}
