#include "core/repo/repo.h"

#include <unistd.h>

#include "core/base/secure.h"
#include "core/repo/change.h"
#include "core/repo/items/items.h"
#include "core/repo/log/log.h"
#include "core/repo/upgrade.h"

struct checked_repo {
	struct esc_repo repo;
	struct esc_key_check key_check;
};

static struct esc_key_check *key_check_of(struct esc_repository *repository) {
	return &((struct checked_repo *)repository)->key_check;
}

/* Every operation syncs first, so reporting a change here forces a key check that is due. */
static bool has_changed(struct esc_repository *repository, uint64_t position) {
	struct esc_store *store = esc_repo_of(repository)->store;
	return store->ops->has_changed(store, position) ||
	       esc_key_check_is_due(key_check_of(repository));
}

static int changes(struct esc_repository *repository, uint64_t since, struct esc_arena *arena,
		   struct esc_changes *ret, struct esc_err *err) {
	struct esc_store *store = esc_repo_of(repository)->store;
	struct esc_changed_keys keys = { .position = since };
	/* The key check alone must not ask the store, which may be away while cached values are
	 * served. */
	bool is_only_key_check = since && esc_key_check_is_due(key_check_of(repository)) &&
				 !store->ops->has_changed(store, since);
	int rc = is_only_key_check ? 0 : store->ops->changes(store, since, arena, &keys, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_changes){ .position = keys.position,
				     .everything = keys.everything,
				     .names = { keys.keys } };
	bool has_meta = keys.everything;
	for (size_t i = 0; i < keys.count; i++) {
		struct esc_str key = keys.keys[i];
		if (esc_str_starts(key, ESC_RECORD_PREFIX))
			ret->names.items[ret->names.count++] = esc_layout_name(key);
		else if (esc_str_eq(key, ESC_META))
			has_meta = true;
		else
			ESC_APPEND(arena, ret->metadata_items.items, ret->metadata_items.count,
				   esc_layout_metadata_name(key));
	}
	ret->everything |= arena->exhausted;
	return esc_key_check_renew(key_check_of(repository), esc_repo_of(repository), has_meta,
				   err);
}

static int watch(struct esc_repository *repository, struct esc_err *err) {
	struct esc_store *store = esc_repo_of(repository)->store;
	return store->ops->watch(store, err);
}

/* A long-running process upgrades a directory once no older program has it open. */
static int commit(struct esc_repository *repository, const struct esc_change *change,
		  struct esc_err *err) {
	int rc = esc_repo_commit(repository, change, err);
	if (rc == 0)
		esc_upgrade_if_due(esc_repo_of(repository));
	return rc;
}

static int append_to_log(struct esc_repository *repository, const struct esc_event *events,
			 size_t count, struct esc_err *err) {
	int rc = esc_repo_log(repository, events, count, err);
	if (rc > 0)
		esc_upgrade_if_due(esc_repo_of(repository));
	return rc;
}

static bool needs_upgrade(struct esc_repository *repository) {
	return esc_repo_of(repository)->stage != ESC_STAGE_SIGNED;
}

static void destroy(struct esc_repository *repository) {
	esc_store_free(esc_repo_of(repository)->store);
	esc_arena_done(&esc_repo_of(repository)->arena);
	esc_key_check_done(key_check_of(repository));
	esc_secure_free(repository, sizeof(struct checked_repo));
}

int esc_repo_is_new(struct esc_store *store, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item meta;
	int rc = store->ops->get(store, ESC_META, &arena, &meta, err);
	if (rc < 0 || meta.version)
		return ESC_MIN(rc, 0);
	/* A store that has lost its `meta` must not be given another, under a new key. */
	struct esc_items records = { 0 };
	struct esc_scan first = { .prefix = ESC_STR(ESC_RECORD_PREFIX),
				  .limit = 1,
				  .keys_only = true };
	rc = store->ops->scan(store, &first, &arena, &records, err);
	if (rc < 0 || !records.count)
		return rc < 0 ? rc : 1;
	rc = store->ops->get(store, ESC_META, &arena, &meta, err); /* it may just have been made */
	return rc < 0 || meta.version ? ESC_MIN(rc, 0) : esc_meta_damaged(err);
}

int esc_repo_uses_service(struct esc_store *store, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_meta meta;
	int rc = esc_meta_peek(store, &arena, &meta, err);
	return rc != 0 ? rc : esc_key_id_is_remote(esc_key_label_of(meta.audit_key).id);
}

int esc_repo_open(struct esc_store *store, struct esc_master *master, struct esc_repository **ret,
		  struct esc_err *err) {
	static const struct esc_repository_ops ops = {
		.record = esc_repo_record,
		.children = esc_repo_children,
		.definition = esc_repo_definition,
		.cipher = esc_repo_cipher,
		.history = esc_repo_history,
		.is_damaged = esc_repo_is_damaged,
		.grants = esc_repo_grants,
		.metadata = esc_repo_metadata,
		.metadata_items = esc_repo_metadata_items,
		.init_record = esc_repo_init_record,
		.commit = commit,
		.has_changed = has_changed,
		.changes = changes,
		.watch = watch,
		.needs_upgrade = needs_upgrade,
		.destroy = destroy,
	};
	static const struct esc_log_ops log = {
		.append = append_to_log,
		.read = esc_repo_read_log,
		.verify = esc_repo_verify_log,
		.expire = esc_repo_expire_log,
		.trusted_time = esc_repo_trusted_time,
	};
	struct checked_repo *self = esc_secure_alloc(sizeof(*self));
	if (!self)
		return esc_fail_memory(err);
	*self = (struct checked_repo){ .repo = { .repository = { .ops = &ops, .log = &log },
						 .engine = store,
						 .master = master } };
	struct esc_repo *repo = &self->repo;
	esc_signed_store_init(repo);
	(void)gethostname(repo->host, sizeof(repo->host) - 1);

	int bound = esc_repo_is_new(store, err);
	if (bound > 0)
		bound = esc_meta_make(repo, err);
	int rc = bound < 0 ? bound : esc_key_check_start(&self->key_check, repo, err);
	if (rc < 0) {
		destroy(&repo->repository);
		return rc;
	}
	*ret = &repo->repository;
	return bound;
}
