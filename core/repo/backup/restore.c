/* Restores a backup. Until the end, `meta` holds a claim, with which no escfs can open the store.
 * Every commit is guarded by that claim, so that two restores cannot mix. */
#include "core/repo/backup/backup.h"
#include "core/repo/backup/frames.h"
#include "core/repo/items/owners.h"
#include "core/repo/items/signature.h"
#include "core/repo/upgrade.h"

#define CLAIM_START "restoring "

struct restore {
	struct esc_store *store;
	uint64_t claim; /* its version */
	struct esc_key signing_key;
	struct esc_arena arena;
	struct esc_str meta; /* to write at the end */
};

static void restore_done(struct restore *restore) {
	esc_key_wipe(&restore->signing_key);
	esc_arena_done(&restore->arena);
}

/* A store that holds only a backup's `meta`. */
struct header {
	struct esc_store store;
	struct esc_str meta;
};

static int get_from_header(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
			   struct esc_item *ret, struct esc_err *err) {
	*ret = (struct esc_item){ .key = key };
	if (esc_str_eq(key, ESC_META))
		*ret = (struct esc_item){ .key = key,
					  .value = esc_arena_copy(arena,
								  ((struct header *)store)->meta),
					  .version = 1 };
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

/* Opening a store that has its `meta` only gets keys, so the other operations refuse. */
static int no_scan(struct esc_store *store, const struct esc_scan *scan, struct esc_arena *arena,
		   struct esc_items *ret, struct esc_err *err) {
	(void)scan, (void)arena, (void)ret;
	return esc_store_unsupported(store, err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the table's */
static int no_commit(struct esc_store *store, const struct esc_commit *commit, size_t *ret_guard,
		     struct esc_err *err) {
	(void)commit, (void)ret_guard;
	return esc_store_unsupported(store, err);
}

static bool never_changed(struct esc_store *store, uint64_t position) {
	(void)store, (void)position;
	return false;
}

static int no_changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		      struct esc_changed_keys *ret, struct esc_err *err) {
	(void)since, (void)arena, (void)ret;
	return esc_store_unsupported(store, err);
}

static void keep(struct esc_store *store) {
	(void)store;
}

/* The copy is a new store, and so has format 2 whatever the backup has. */
static int prepare_meta(struct restore *restore, struct esc_repository *repository,
			struct esc_err *err) {
	ESC_KEY_STATE(state);
	int rc = esc_key_state_read(&state, repository, err);
	if (rc == 0)
		rc = esc_upgrade_meta(&state, ESC_STAGE_SIGNED, err);
	restore->signing_key = esc_repo_of(repository)->signing_key;
	return rc != 0 ? rc
		       : esc_meta_encode(state.repo, &state.meta, &restore->arena, &restore->meta,
					 err);
}

/* A backup opens as its store would: under the same master key, and not if its format is newer. */
static int unlock(struct restore *restore, struct esc_frames *frames, struct esc_str meta,
		  esc_master_opener *open_master, void *context, struct esc_err *err) {
	static const struct esc_store_ops ops = { .get = get_from_header,
						  .scan = no_scan,
						  .commit = no_commit,
						  .has_changed = never_changed,
						  .changes = no_changes,
						  .watch = esc_store_unsupported,
						  .destroy = keep,
						  .snapshot = esc_store_unsupported,
						  .space = esc_store_no_quota,
						  .compact = esc_store_unsupported };
	struct header header = { .store.ops = &ops, .meta = meta };
	struct esc_repository *repository = NULL;
	struct esc_master *master = NULL;
	int rc = open_master(context, &header.store, &master, err);
	if (rc == 0)
		rc = esc_repo_open(&header.store, master, &repository, err);
	if (rc < 0)
		return esc_fail(err, rc, "the store in it does not open");
	rc = esc_frames_unlock(frames, &esc_repo_of(repository)->audit_key, err);
	if (rc == 0)
		rc = prepare_meta(restore, repository, err);
	esc_repository_free(repository);
	return rc;
}

static int fail_claim_lost(struct esc_err *err) {
	return esc_fail(err, -EBUSY, "another escfs has begun to fill the store");
}

static int write_claimed(const struct restore *restore, struct esc_write *writes, size_t count,
			 struct esc_err *err) {
	struct esc_commit commit = { .guards = &(struct esc_guard){ ESC_META, restore->claim },
				     .guard_count = 1,
				     .writes = writes,
				     .write_count = count };
	int rc = esc_store_commit(restore->store, &commit, err);
	return rc == ESC_CAS_FAILED ? fail_claim_lost(err) : rc;
}

/* The key is empty if there is none. */
static int first_key_after(struct esc_store *store, struct esc_str after, struct esc_arena *arena,
			   struct esc_str *ret, struct esc_err *err) {
	struct esc_items found = { 0 };
	int rc = esc_store_scan(
		store,
		(struct esc_scan){
			.prefix = ESC_STR(""), .after = after, .limit = 1, .keys_only = true },
		arena, &found, err);
	*ret = rc == 0 && found.count ? found.items[0].key : ESC_STR("");
	return rc;
}

static int claim(struct restore *restore, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_store *store = restore->store;
	struct esc_item meta = { 0 };
	struct esc_str first = { 0 };
	struct esc_id nonce;
	int rc = esc_store_get(store, ESC_META, &arena, &meta, err);
	if (rc == 0)
		rc = first_key_after(store, ESC_STR(""), &arena, &first, err);
	if (rc == 0)
		rc = esc_random(nonce.bytes, sizeof(nonce.bytes), err);
	if (rc != 0)
		return rc;
	if (first.len && !esc_str_starts(meta.value, CLAIM_START))
		return esc_fail(err, -EEXIST,
				"the store is not empty; name a new directory, or a new prefix in "
				"etcd, with --store");

	struct esc_write write = { .kind = ESC_PUT,
				   .key = ESC_META,
				   .value = esc_arena_printf(&arena, CLAIM_START "%s",
							     ESC_ID_TEXT(&nonce)) };
	restore->claim = meta.version;
	rc = arena.exhausted ? esc_fail_memory(err) : write_claimed(restore, &write, 1, err);
	if (rc == 0)
		rc = esc_store_get(store, ESC_META, &arena, &meta, err);
	restore->claim = meta.version;
	return rc == 0 && !esc_str_eq(meta.value, write.value) ? fail_claim_lost(err) : rc;
}

/* Removes all but the claim, by the first part of each key. */
static int clear(const struct restore *restore, struct esc_err *err) {
	ESC_ARENA(arena);
	for (struct esc_str key = ESC_STR(""), part, rest;;) {
		int rc = first_key_after(restore->store, key, &arena, &key, err);
		if (rc != 0 || !key.len)
			return rc;
		if (esc_str_eq(key, ESC_META))
			continue;
		struct esc_write write = { .kind = ESC_REMOVE, .key = key };
		if (esc_str_cut(key, '/', &part, &rest))
			write = (struct esc_write){ .kind = ESC_REMOVE_PREFIX,
						    .key = esc_str_slice(key, 0, part.len + 1) };
		rc = write_claimed(restore, &write, 1, err);
		if (rc != 0)
			return rc;
	}
}

/* A backup holds items without their signatures, since a restore may rewrite their owners. */
static int adapt(const struct restore *restore, struct esc_write *write, struct esc_arena *arena,
		 struct esc_err *err) {
	int rc = restore->store->is_shared
			 ? 0
			 : esc_owners_convert(write->key, &write->value, ESC_BY_NUMBER, arena, err);
	return rc == 0 && esc_signature_is_needed(write->key)
		       ? esc_signature_add(&restore->signing_key, write->key, &write->value, arena,
					   err)
		       : rc;
}

static int fill(const struct restore *restore, struct esc_frames *frames, struct esc_err *err) {
	for (;;) {
		ESC_ARENA(arena);
		struct esc_commit frame;
		int rc = esc_frames_next(frames, &arena, &frame, err);
		if (rc != 0 || !frame.write_count)
			return rc;
		for (size_t i = 0; rc == 0 && i < frame.write_count; i++)
			rc = adapt(restore, &frame.writes[i], &arena, err);
		if (rc == 0)
			rc = write_claimed(restore, frame.writes, frame.write_count, err);
		if (rc != 0)
			return rc;
	}
}

/* If this fails too, the claim stays, and the next restore clears the store. */
static void roll_back(const struct restore *restore) {
	struct esc_err ignored = { 0 };
	if (clear(restore, &ignored) == 0)
		(void)write_claimed(restore,
				    &(struct esc_write){ .kind = ESC_REMOVE, .key = ESC_META }, 1,
				    &ignored);
}

int esc_backup_restore(struct esc_store *store, esc_master_opener *open_master, void *context,
		       int fd, struct esc_err *err) {
	ESC_FRAMES(frames, fd);
	ESC_AUTO(restore_done) struct restore restore = { .store = store };
	struct esc_str header;
	int rc = esc_frames_read_header(&frames, &header, err);
	if (rc == 0)
		rc = unlock(&restore, &frames, header, open_master, context, err);
	if (rc == 0)
		rc = claim(&restore, err);
	if (rc == 0)
		rc = clear(&restore, err);
	if (rc != 0)
		return rc;
	rc = fill(&restore, &frames, err);
	struct esc_write meta = {
		.kind = ESC_PUT, .key = ESC_META, .value = restore.meta, .announced = true
	};
	if (rc == 0)
		return write_claimed(&restore, &meta, 1, err);
	roll_back(&restore);
	return rc;
}

int esc_backup_explain_unfinished(struct esc_store *store, int failure, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item meta = { 0 };
	if (failure != -EIO ||
	    esc_store_get(store, ESC_META, &arena, &meta, &(struct esc_err){ 0 }) < 0 ||
	    !esc_str_starts(meta.value, CLAIM_START))
		return failure;
	esc_err_clear(err);
	return esc_fail(err, failure,
			"a restore into this store has not finished; wait for it, or run `escfs "
			"restore` again");
}
