#include "core/local/change.h"

#include "core/local/chain.h"
#include "core/local/record.h"
#include "core/local/revision.h"

struct plan {
	struct esc_local *local;
	const struct esc_event *event;
	struct esc_arena *arena;
	struct esc_commit commit, chunks;
};

static void add(struct plan *plan, struct esc_write write) {
	esc_commit_write(&plan->commit, plan->arena, write);
}

/* Stores the JSON with who did it and when. */
static void add_signed(struct plan *plan, struct esc_str key, json_t *json) {
	if (json_object_set_new(json, "time", json_integer(plan->event->time)) < 0 ||
	    json_object_set_new(json, "uid", json_integer(plan->event->uid)) < 0)
		plan->arena->exhausted = true;
	add(plan, (struct esc_write){ .key = key, .value = esc_layout_encode(plan->arena, json) });
}

/* Returns the record's key. */
static struct esc_str rely_on(struct plan *plan, const struct esc_record *record) {
	struct esc_str key = esc_layout_record(plan->arena, &record->name);
	esc_commit_guard(&plan->commit, plan->arena, key, record->version);
	return key;
}

static int add_action(struct plan *plan, const struct esc_action *action, struct esc_err *err) {
	const struct esc_record *record = action->record;
	struct esc_arena *arena = plan->arena;
	switch (action->kind) {
	case ESC_DO_RELY:
		rely_on(plan, record);
		break;
	case ESC_DO_STORE:
		add(plan,
		    (struct esc_write){ ESC_PUT, rely_on(plan, record),
					esc_record_encode(arena, record), .announced = true });
		break;
	case ESC_DO_DELETE:
		add(plan,
		    (struct esc_write){ ESC_REMOVE, rely_on(plan, record), .announced = true });
		add(plan,
		    (struct esc_write){ ESC_REMOVE_PREFIX, esc_layout_env(arena, &record->id) });
		add_signed(plan, esc_layout_gone(arena, &record->name),
			   json_pack("{ss}", "id", ESC_ID_TEXT(&record->id)));
		break;
	case ESC_DO_REVISION:
		return esc_revision_prepare(plan->local, action, plan->event, arena, &plan->commit,
					    &plan->chunks, err);
	case ESC_DO_TAG:
		add_signed(plan, esc_layout_tag(arena, &record->id, action->text),
			   json_pack("{sI}", "revision", (json_int_t)action->revision));
		break;
	case ESC_DO_GRANT:
		add_signed(plan, esc_layout_grant(arena, action->imported, &record->id),
			   json_pack("{ss}", "importer", record->name.text));
		break;
	}
	return 0;
}

/* Moves the chunks that fit into the commit itself, so that a usual save flushes the disk once. */
static void inline_chunks(struct plan *plan) {
	size_t room = ESC_STORE_VALUE_BYTES_MAX, left = 0;
	for (size_t i = 0; i < plan->chunks.write_count; i++) {
		struct esc_write chunk = plan->chunks.writes[i];
		if (chunk.value.len <= room) {
			room -= chunk.value.len;
			add(plan, chunk);
		} else {
			plan->chunks.writes[left++] = chunk;
		}
	}
	plan->chunks.write_count = left;
}

static int write_chunks(struct plan *plan, struct esc_err *err) {
	struct esc_store *store = plan->local->store;
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < plan->chunks.write_count; i++)
		rc = store->ops->commit(
			store,
			&(struct esc_commit){ .writes = &plan->chunks.writes[i], .write_count = 1 },
			&(size_t){ 0 }, err);
	return rc;
}

/* Nothing refers to them, so if this fails only space is lost. */
static void discard_chunks(struct plan *plan) {
	for (size_t i = 0; i < plan->chunks.write_count; i++)
		plan->chunks.writes[i].kind = ESC_REMOVE;
	(void)write_chunks(plan, &(struct esc_err){ 0 });
}

int esc_local_commit(struct esc_origin *source, const struct esc_change *change,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	struct plan plan = { .local = esc_local_of(source),
			     .event = &change->event,
			     .arena = &arena };
	for (size_t i = 0; i < change->count; i++) {
		int rc = add_action(&plan, &change->actions[i], err);
		if (rc < 0)
			return rc;
	}
	inline_chunks(&plan);
	if (arena.exhausted)
		return esc_fail_memory(err);

	int rc = write_chunks(&plan, err);
	if (rc < 0) {
		discard_chunks(&plan);
		return rc;
	}
	rc = esc_chain_commit(plan.local, &plan.commit, &change->event, 1, err);
	/* After any other failure the commit may yet have happened, and then it needs them. */
	if (rc == -EAGAIN)
		discard_chunks(&plan);
	return rc;
}
