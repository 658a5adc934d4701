#include "core/repo/change.h"

#include "core/repo/items/items.h"
#include "core/repo/items/meta.h"
#include "core/repo/log/log.h"

struct plan {
	struct esc_repo *repo;
	struct esc_arena *arena;
	struct esc_commit commit, chunks;
	struct esc_meta meta; /* read for the first environment that is created */
};

static void add(struct plan *plan, struct esc_write write) {
	esc_commit_write(&plan->commit, plan->arena, write);
}

static void put(struct plan *plan, struct esc_str key, json_t *json) {
	esc_commit_put(&plan->commit, plan->arena, key, esc_layout_encode(plan->arena, json));
}

/* An environment may be created only while the master key that wrapped its data key is active, or a
 * rotation could miss it. ESC_CAS_FAILED, with no message, if that key no longer is. */
static int guard_master_key(struct plan *plan, const struct esc_record *record,
			    struct esc_err *err) {
	if (!plan->meta.version) {
		int rc = esc_meta_read(plan->repo, plan->arena, &plan->meta, err);
		if (rc != 0)
			return rc;
		esc_commit_guard(&plan->commit, plan->arena, ESC_META, plan->meta.version);
	}
	struct esc_key_label active = esc_key_label_of(plan->meta.audit_key);
	return esc_key_label_eq(esc_key_label_of(record->key), active) ? 0 : ESC_CAS_FAILED;
}

static int write_record(struct plan *plan, const struct esc_record *record,
			enum esc_write_kind kind, struct esc_err *err) {
	int rc = kind == ESC_PUT ? esc_record_check_writable(plan->repo, record, err) : 0;
	if (rc < 0)
		return rc;
	struct esc_write write = { .kind = kind,
				   .key = esc_layout_record(plan->arena, &record->name),
				   .value = esc_record_encode(plan->arena, record),
				   .announced = true };
	if (kind == ESC_PUT && write.value.len > ESC_STORE_VALUE_BYTES_MAX)
		return esc_fail(err, -EFBIG, "%s has too many retractions for one record; clone it",
				record->name.text);
	esc_commit_guard(&plan->commit, plan->arena, write.key, record->version);
	add(plan, write);
	bool creates = kind == ESC_PUT && !record->version && record->name.level == ESC_ENV;
	return creates ? guard_master_key(plan, record, err) : 0;
}

static int add_action(struct plan *plan, const struct esc_action *action, struct esc_err *err) {
	const struct esc_record *record = action->record;
	struct esc_arena *arena = plan->arena;
	switch (action->kind) {
	case ESC_DO_STORE:
		return write_record(plan, record, ESC_PUT, err);
	case ESC_DO_DELETE:
		add(plan, (struct esc_write){ .kind = ESC_REMOVE_PREFIX,
					      .key = esc_layout_env(arena, &record->id) });
		put(plan, esc_layout_gone(arena, &record->name),
		    json_pack("{ss}", "id", ESC_ID_TEXT(&record->id)));
		return write_record(plan, record, ESC_REMOVE, err);
	case ESC_DO_REVISION:
		return esc_revision_prepare(plan->repo, action, arena, &plan->commit, &plan->chunks,
					    err);
	case ESC_DO_TAG:
		put(plan, esc_layout_tag(arena, &record->id, action->tag.name),
		    esc_layout_author_stamp(
			    json_pack("{sI}", "revision", (json_int_t)action->tag.revision),
			    action->tag.moved));
		break;
	case ESC_DO_UNTAG:
		add(plan, (struct esc_write){
				  .kind = ESC_REMOVE,
				  .key = esc_layout_tag(arena, &record->id, action->tag.name) });
		break;
	case ESC_DO_GRANT:
	case ESC_DO_REVOKE:
		add(plan,
		    (struct esc_write){
			    .kind = action->kind == ESC_DO_GRANT ? ESC_PUT : ESC_REMOVE,
			    .key = esc_layout_grant(arena, &record->id, &action->grant->importer),
			    .value = esc_grant_encode(arena, action->grant) });
		esc_commit_announce(&plan->commit, arena,
				    esc_layout_grant_changes(arena, &record->name));
		break;
	case ESC_DO_PUT_METADATA:
	case ESC_DO_REMOVE_METADATA:
		return esc_metadata_prepare(plan->repo, action, arena, &plan->commit, err);
	}
	return 0;
}

static size_t size_of(const struct esc_write *write) {
	return write->key.len + write->value.len;
}

/* Moves the chunks that fit into the commit itself, so that a usual save flushes the disk once. */
static void inline_chunks(struct plan *plan) {
	size_t room = ESC_STORE_VALUE_BYTES_MAX, left = 0;
	for (size_t i = 0; i < plan->commit.write_count; i++)
		room -= ESC_MIN(room, size_of(&plan->commit.writes[i]));
	for (size_t i = 0; i < plan->chunks.write_count; i++) {
		struct esc_write chunk = plan->chunks.writes[i];
		if (size_of(&chunk) <= room) {
			room -= size_of(&chunk);
			add(plan, chunk);
		} else {
			plan->chunks.writes[left++] = chunk;
		}
	}
	plan->chunks.write_count = left;
}

static int write_chunks(struct plan *plan, struct esc_err *err) {
	struct esc_store *store = plan->repo->store;
	int rc = 0;
	for (size_t at = 0; rc == 0 && at < plan->chunks.write_count;) {
		struct esc_commit some = { .writes = &plan->chunks.writes[at] };
		for (size_t size = 0;
		     size < ESC_STORE_VALUE_BYTES_MAX && at < plan->chunks.write_count;
		     some.write_count++)
			size += size_of(&plan->chunks.writes[at++]);
		rc = esc_store_commit(store, &some, err);
	}
	return rc;
}

/* Removes the chunks of a failed save. Nothing refers to them, so a failure here only wastes
 * space. */
static void discard_chunks(struct plan *plan) {
	for (size_t i = 0; i < plan->chunks.write_count; i++)
		plan->chunks.writes[i] =
			(struct esc_write){ .kind = ESC_REMOVE, .key = plan->chunks.writes[i].key };
	(void)write_chunks(plan, &(struct esc_err){ 0 });
}

/* Only a save that takes several commits can leave orphans, so only such a save looks for them. */
static void remove_orphans(struct plan *plan, const struct esc_change *change) {
	for (size_t i = 0; i < change->count; i++) {
		const struct esc_action *action = &change->actions[i];
		if (action->kind == ESC_DO_REVISION && action->record->version)
			esc_orphans_remove(plan->repo, &action->record->id,
					   action->saved.revision - 1, plan->arena, &plan->commit);
	}
}

int esc_repo_commit(struct esc_repository *repository, const struct esc_change *change,
		    struct esc_err *err) {
	ESC_ARENA(arena);
	struct plan plan = { .repo = esc_repo_of(repository), .arena = &arena };
	for (size_t i = 0; i < change->count; i++) {
		int rc = add_action(&plan, &change->actions[i], err);
		if (rc < 0)
			return rc;
	}
	inline_chunks(&plan);
	if (plan.chunks.write_count)
		remove_orphans(&plan, change);
	if (arena.exhausted)
		return esc_fail_memory(err);

	int rc = write_chunks(&plan, err);
	if (rc < 0) {
		discard_chunks(&plan);
		return rc;
	}
	rc = esc_chain_commit(plan.repo, &plan.commit, change->events, change->event_count, err);
	/* After any other failure the commit may have happened, and would need its chunks. */
	if (rc == ESC_CAS_FAILED || rc == -EFBIG)
		discard_chunks(&plan);
	return rc;
}
