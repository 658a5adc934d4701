/* Appends entries to this host's chain, in the same commit as the change that they record. */
#include "core/base/backoff.h"
#include "core/repo/items/items.h"
#include "core/repo/log/chain.h"
#include "core/repo/log/log.h"

static int add_entry(struct esc_repo *repo, struct esc_chain_point *head,
		     const struct esc_event *event, struct esc_arena *arena,
		     struct esc_commit *commit, struct esc_err *err) {
	/* Keys follow the chain even when the clock is set back. */
	head->time = ESC_MAX(ESC_MAX(head->time, event->time), esc_clock_wall());
	struct esc_str key = esc_arena_printf(
		arena, ESC_AUDIT_PREFIX ESC_KEY_NUMBER "/%s/" ESC_KEY_NUMBER, head->time,
		head->key.ptr + strlen(ESC_HEAD_PREFIX), head->sequence + 1);
	struct esc_str entry =
		esc_event_encode(arena, event, esc_str_of(repo->host), head->clock.measured);
	int rc = esc_chain_point_advance(repo, head, key, entry, err);
	head->bytes += (json_int_t)(key.len + ESC_MAC_LEN + entry.len);
	esc_commit_put(commit, arena, key,
		       esc_arena_printf(arena, "%s%s", head->last.hex, entry.ptr));
	return rc;
}

static int try_commit(struct esc_repo *repo, const struct esc_commit *change,
		      const struct esc_event *events, size_t count, size_t *ret_guard,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	for (size_t i = 0; i < change->guard_count; i++)
		esc_commit_guard(&commit, &arena, change->guards[i].key, change->guards[i].version);
	for (size_t i = 0; i < change->write_count; i++)
		esc_commit_write(&commit, &arena, change->writes[i]);

	struct esc_chain_point head = { 0 };
	int rc = esc_chain_own_head(repo, &arena, &head, err);
	if (rc == 0)
		rc = esc_log_clock_advance(repo, &head, err);
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = add_entry(repo, &head, &events[i], &arena, &commit, err);
	if (rc == 0)
		rc = esc_chain_point_write(repo, &head, &arena, &commit, err);
	if (rc == 0 && arena.exhausted)
		rc = esc_fail_memory(err);
	return rc < 0 ? rc : repo->store->ops->commit(repo->store, &commit, ret_guard, err);
}

int esc_chain_commit(struct esc_repo *repo, const struct esc_commit *commit,
		     const struct esc_event *events, size_t count, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (;;) {
		size_t guard = 0;
		int rc = try_commit(repo, commit, events, count, &guard, err);
		if (rc != ESC_CAS_FAILED || guard < commit->guard_count)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "the audit log is too busy");
	}
}
