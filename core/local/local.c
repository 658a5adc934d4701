#include "core/local/local.h"

#include <unistd.h>

#include "core/base/base64.h"
#include "core/base/secure.h"
#include "core/local/chain.h"
#include "core/local/change.h"
#include "core/local/datakey.h"
#include "core/local/grant.h"
#include "core/local/log_check.h"
#include "core/local/log_read.h"
#include "core/local/note.h"
#include "core/local/record.h"
#include "core/local/revision.h"

#define META ESC_STR("meta")

static bool moved(struct esc_source *source, uint64_t position) {
	struct esc_store *store = esc_local_of(source)->store;
	return store->ops->moved(store, position);
}

static int news(struct esc_source *source, uint64_t since, struct esc_arena *arena,
		struct esc_news *ret, struct esc_err *err) {
	struct esc_store *store = esc_local_of(source)->store;
	struct esc_changes changes;
	int rc = store->ops->changes(store, since, arena, &changes, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_news){ changes.position, changes.everything, { changes.keys } };
	for (size_t i = 0; i < changes.count; i++) {
		struct esc_str key = changes.keys[i];
		if (esc_str_starts(key, ESC_RECORD_PREFIX))
			ret->names.items[ret->names.count++] = esc_layout_name(key);
		else
			ESC_APPEND(arena, ret->notes.items, ret->notes.count,
				   esc_layout_note_name(key));
	}
	ret->everything |= arena->exhausted;
	return 0;
}

static int watch(struct esc_source *source, struct esc_err *err) {
	struct esc_store *store = esc_local_of(source)->store;
	return store->ops->watch(store, err);
}

static void destroy(struct esc_source *source) {
	esc_secure_free(source, sizeof(struct esc_local));
}

int esc_local_is_new(struct esc_store *store, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item meta;
	int rc = store->ops->get(store, META, &arena, &meta, err);
	return rc < 0 ? rc : meta.version == 0;
}

static int write_meta(struct esc_local *local, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(audit_key);
	struct esc_str wrapped;
	int rc = esc_random(audit_key.bytes, sizeof(audit_key.bytes), err);
	if (rc == 0)
		rc = local->master->ops->wrap(local->master, META, &audit_key, &arena, &wrapped,
					      err);
	if (rc != 0)
		return rc;
	struct esc_str text = esc_base64_encode(&arena, wrapped);
	json_t *json =
		json_pack("{si ss%}", "format", ESC_LOCAL_FORMAT, "audit_key", text.ptr, text.len);
	struct esc_write write = { .key = META, .value = esc_layout_encode(&arena, json) };
	if (arena.exhausted)
		return esc_fail_memory(err);
	struct esc_commit commit = { &(struct esc_guard){ META, 0 }, 1, &write, 1 };
	rc = local->store->ops->commit(local->store, &commit, &(size_t){ 0 }, err);
	if (rc == -EAGAIN) /* another process was quicker */
		return 0;
	return rc < 0 ? rc : 1;
}

/* Unwrapping the audit key is what proves the master key to be this store's. */
static int read_meta(struct esc_local *local, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item meta;
	int rc = esc_local_get(local, META, &arena, &meta, err);
	if (rc < 0)
		return rc;
	ESC_JSON(json) = esc_layout_decode(meta.value);
	json_int_t format = json_integer_value(json_object_get(json, "format"));
	if (format > ESC_LOCAL_FORMAT)
		return esc_fail(err, -ENOTSUP,
				"the store has format %lld, from a newer escfs; upgrade to use it",
				format);
	const char *text = json_string_value(json_object_get(json, "audit_key"));
	struct esc_str wrapped;
	if (format < 1 || !text || !esc_base64_decode(&arena, esc_str_of(text), &wrapped))
		return esc_layout_damaged(META, err);
	rc = local->master->ops->unwrap(local->master, META, wrapped, &local->audit_key, err);
	if (rc == -EBADMSG)
		return esc_fail(err, -EKEYREJECTED,
				"the master key %s is not the one that this store was made with",
				ESC_QUOTE_TEXT(local->master->whereabouts));
	return rc;
}

int esc_local_open(struct esc_store *store, struct esc_master *master, struct esc_source **ret,
		   struct esc_err *err) {
	static const struct esc_source_ops ops = {
		.record = esc_local_record,
		.children = esc_local_children,
		.definition = esc_local_definition,
		.cipher = esc_local_cipher,
		.history = esc_local_history,
		.grants = esc_local_grants,
		.note = esc_local_note,
		.notes = esc_local_notes,
		.draft = esc_local_draft,
		.commit = esc_local_commit,
		.log = esc_local_log,
		.read_log = esc_local_read_log,
		.verify_log = esc_local_verify_log,
		.expire_log = esc_local_expire_log,
		.moved = moved,
		.news = news,
		.watch = watch,
		.destroy = destroy,
	};
	struct esc_local *local = esc_secure_alloc(sizeof(*local));
	if (!local)
		return esc_fail_memory(err);
	*local = (struct esc_local){ .source = { &ops }, .store = store, .master = master };
	(void)gethostname(local->host, sizeof(local->host) - 1);

	int bound = esc_local_is_new(store, err);
	if (bound > 0)
		bound = write_meta(local, err);
	int rc = bound < 0 ? bound : read_meta(local, err);
	if (rc < 0) {
		destroy(&local->source);
		return rc;
	}
	*ret = &local->source;
	return bound;
}
