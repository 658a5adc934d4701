#include "core/local/chain.h"

#include <stdio.h>

#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/local/event.h"

enum {
	EVENTS_PER_COMMIT = 1000,
	WRITER_BYTES = 8,
};

/* The end of one writer's chain. */
struct head {
	char writer[2 * WRITER_BYTES + 1];
	struct esc_item item;
	json_int_t sequence, time;
	struct esc_mac last;
};

static int read_head(struct esc_local *local, struct esc_arena *arena, struct head *ret,
		     struct esc_err *err) {
	*ret = (struct head){ 0 };
	struct esc_digest host = esc_digest_of(esc_str_of(local->host));
	esc_hex(host.bytes, WRITER_BYTES, ret->writer);
	int rc = esc_local_get(local, esc_arena_printf(arena, "chain/%s", ret->writer), arena,
			       &ret->item, err);
	if (rc < 0 || !ret->item.version)
		return rc;
	ESC_JSON(json) = esc_layout_decode(ret->item.value);
	const char *last;
	if (json_unpack(json, "{sI sI ss}", "sequence", &ret->sequence, "time", &ret->time, "last",
			&last) < 0)
		return esc_layout_damaged(ret->item.key, err);
	snprintf(ret->last.hex, sizeof(ret->last.hex), "%s", last);
	return 0;
}

static int add_head(struct esc_local *local, const struct head *head, struct esc_arena *arena,
		    struct esc_commit *commit, struct esc_err *err) {
	struct esc_mac signature;
	int rc = esc_key_sign(&local->audit_key,
			      esc_arena_printf(arena, "%s\n%lld\n%s", head->item.key.ptr,
					       head->sequence, head->last.hex),
			      &signature, err);
	if (rc < 0)
		return rc;
	json_t *json = json_pack("{sI sI ss ss}", "sequence", head->sequence, "time", head->time,
				 "last", head->last.hex, "signature", signature.hex);
	esc_commit_guard(commit, arena, head->item.key, head->item.version);
	esc_commit_write(commit, arena,
			 (struct esc_write){ .key = head->item.key,
					     .value = esc_layout_encode(arena, json) });
	return 0;
}

static int add_entry(struct esc_local *local, struct head *head, const struct esc_event *event,
		     struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	/* Keys follow the chain even when the clock is set back. */
	head->time = ESC_MAX(head->time, esc_clock_wall());
	head->sequence++;
	struct esc_str key = esc_arena_printf(arena, ESC_AUDIT_PREFIX "%020lld/%s/%020lld",
					      head->time, head->writer, head->sequence);
	const char *entry = esc_event_encode(arena, event, esc_str_of(local->host)).ptr;
	int rc = esc_key_sign(&local->audit_key,
			      esc_arena_printf(arena, "%s\n%s\n%s", head->last.hex, key.ptr, entry),
			      &head->last, err);
	esc_commit_write(commit, arena,
			 (struct esc_write){
				 .key = key,
				 .value = esc_arena_printf(arena, "%s%s", head->last.hex, entry) });
	return rc;
}

static int try_commit(struct esc_local *local, const struct esc_commit *change,
		      const struct esc_event *events, size_t count, size_t *ret_guard,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	for (size_t i = 0; i < change->guard_count; i++)
		esc_commit_guard(&commit, &arena, change->guards[i].key, change->guards[i].version);
	for (size_t i = 0; i < change->write_count; i++)
		esc_commit_write(&commit, &arena, change->writes[i]);

	struct head head;
	int rc = read_head(local, &arena, &head, err);
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = add_entry(local, &head, &events[i], &arena, &commit, err);
	if (rc == 0)
		rc = add_head(local, &head, &arena, &commit, err);
	if (rc == 0 && arena.exhausted)
		rc = esc_fail_memory(err);
	return rc < 0 ? rc : local->store->ops->commit(local->store, &commit, ret_guard, err);
}

int esc_chain_commit(struct esc_local *local, const struct esc_commit *commit,
		     const struct esc_event *events, size_t count, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (;;) {
		size_t guard = 0;
		int rc = try_commit(local, commit, events, count, &guard, err);
		if (rc != -EAGAIN || guard < commit->guard_count)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "the audit log is too busy");
	}
}

int esc_local_log(struct esc_origin *source, const struct esc_event *events, size_t count,
		  struct esc_err *err) {
	count = ESC_MIN(count, EVENTS_PER_COMMIT);
	int rc = esc_chain_commit(esc_local_of(source), &(struct esc_commit){ 0 }, events, count,
				  err);
	return rc < 0 ? rc : (int)count;
}
