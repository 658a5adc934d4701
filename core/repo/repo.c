#include "core/repo/repo.h"

#include <unistd.h>

#include "core/base/secure.h"
#include "core/repo/change.h"
#include "core/repo/items/datakey.h"
#include "core/repo/items/grant.h"
#include "core/repo/items/meta.h"
#include "core/repo/items/note.h"
#include "core/repo/items/record.h"
#include "core/repo/items/revision.h"
#include "core/repo/items/signed_store.h"
#include "core/repo/log/chain.h"
#include "core/repo/log/clock.h"
#include "core/repo/log/expire.h"
#include "core/repo/log/read.h"
#include "core/repo/log/verify.h"
#include "core/repo/upgrade.h"

struct proven {
	struct esc_local local;
	struct esc_proof proof;
};

static struct esc_proof *proof_of(struct esc_source *source) {
	return &((struct proven *)source)->proof;
}

/* Every operation catches up first, so none goes on without a proof. */
static bool moved(struct esc_source *source, uint64_t position) {
	struct esc_store *store = esc_local_of(source)->store;
	return store->ops->moved(store, position) || esc_proof_is_due(proof_of(source));
}

static int news(struct esc_source *source, uint64_t since, struct esc_arena *arena,
		struct esc_news *ret, struct esc_err *err) {
	struct esc_store *store = esc_local_of(source)->store;
	struct esc_changes changes = { .position = since };
	/* A store that is away, and may be, is not asked on account of the proof. */
	bool is_for_proof =
		since && esc_proof_is_due(proof_of(source)) && !store->ops->moved(store, since);
	int rc = is_for_proof ? 0 : store->ops->changes(store, since, arena, &changes, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_news){ .position = changes.position,
				  .everything = changes.everything,
				  .names = { changes.keys } };
	bool has_meta = changes.everything;
	for (size_t i = 0; i < changes.count; i++) {
		struct esc_str key = changes.keys[i];
		if (esc_str_starts(key, ESC_RECORD_PREFIX))
			ret->names.items[ret->names.count++] = esc_layout_name(key);
		else if (esc_str_eq(key, ESC_META))
			has_meta = true;
		else
			ESC_APPEND(arena, ret->notes.items, ret->notes.count,
				   esc_layout_note_name(key));
	}
	ret->everything |= arena->exhausted;
	return esc_proof_renew(proof_of(source), esc_local_of(source), has_meta, err);
}

static int watch(struct esc_source *source, struct esc_err *err) {
	struct esc_store *store = esc_local_of(source)->store;
	return store->ops->watch(store, err);
}

/* A process that stays, such as a mount, upgrades a directory once an older one has left it. */
static int commit(struct esc_source *source, const struct esc_change *change, struct esc_err *err) {
	int rc = esc_local_commit(source, change, err);
	if (rc == 0)
		esc_upgrade_if_due(esc_local_of(source));
	return rc;
}

static int append_to_log(struct esc_source *source, const struct esc_event *events, size_t count,
			 struct esc_err *err) {
	int rc = esc_local_log(source, events, count, err);
	if (rc > 0)
		esc_upgrade_if_due(esc_local_of(source));
	return rc;
}

static bool needs_upgrade(struct esc_source *source) {
	return esc_local_of(source)->stage != ESC_STAGE_SIGNED;
}

static void destroy(struct esc_source *source) {
	esc_store_free(esc_local_of(source)->store);
	esc_arena_done(&esc_local_of(source)->arena);
	esc_proof_done(proof_of(source));
	esc_secure_free(source, sizeof(struct proven));
}

int esc_local_is_new(struct esc_store *store, struct esc_err *err) {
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

int esc_local_uses_service(struct esc_store *store, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_meta meta;
	int rc = esc_meta_peek(store, &arena, &meta, err);
	return rc != 0 ? rc : esc_key_id_is_remote(esc_key_label_of(meta.audit_key).id);
}

int esc_local_open(struct esc_store *store, struct esc_master *master, struct esc_source **ret,
		   struct esc_err *err) {
	static const struct esc_source_ops ops = {
		.record = esc_local_record,
		.children = esc_local_children,
		.definition = esc_local_definition,
		.cipher = esc_local_cipher,
		.history = esc_local_history,
		.is_damaged = esc_local_is_damaged,
		.grants = esc_local_grants,
		.note = esc_local_note,
		.notes = esc_local_notes,
		.draft = esc_local_draft,
		.commit = commit,
		.log = append_to_log,
		.read_log = esc_local_read_log,
		.verify_log = esc_local_verify_log,
		.expire_log = esc_local_expire_log,
		.trusted_time = esc_local_trusted_time,
		.moved = moved,
		.news = news,
		.watch = watch,
		.needs_upgrade = needs_upgrade,
		.destroy = destroy,
	};
	struct proven *self = esc_secure_alloc(sizeof(*self));
	if (!self)
		return esc_fail_memory(err);
	*self = (struct proven){ { .source = { .ops = &ops }, .engine = store, .master = master } };
	struct esc_local *local = &self->local;
	esc_signed_store_init(local);
	(void)gethostname(local->host, sizeof(local->host) - 1);

	int bound = esc_local_is_new(store, err);
	if (bound > 0)
		bound = esc_meta_make(local, err);
	int rc = bound < 0 ? bound : esc_proof_start(&self->proof, local, err);
	if (rc < 0) {
		destroy(&local->source);
		return rc;
	}
	*ret = &local->source;
	return bound;
}
