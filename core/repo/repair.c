/* Repairs a store by setting damaged items aside, under keys that nothing reads. A repair trusts
 * nothing in a damaged item, so it gives no one any access. */
#include "core/repo/check.h"

#include "core/repo/items/items.h"
#include "core/repo/log/log.h"

/* Moves an item aside. The commit then succeeds only if the item is still as the check found it. */
static int set_aside(struct esc_repo *repo, struct esc_str key, uint64_t version,
		     struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	esc_commit_guard(commit, arena, key, version);
	if (!version)
		return 0;
	struct esc_item item = { 0 };
	struct esc_write copy = { 0 };
	int rc = esc_store_get(repo->store, key, arena, &item, err);
	if (rc == 0)
		rc = esc_layout_set_aside(&item, arena, &copy, err);
	esc_commit_write(commit, arena, copy);
	esc_commit_write(commit, arena,
			 (struct esc_write){ .kind = ESC_REMOVE,
					     .key = key,
					     .announced = esc_layout_is_announced(key) });
	return rc;
}

/* An org or a project must have a record for what is in it to be reached. The new one admits only
 * the owner of the store. */
static int replace_folder(const struct esc_fault *fault, const struct esc_event *event,
			  struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	struct esc_record record = {
		.name = fault->owner,
		.policy = { .uid = event->uid, .gid = event->gid, .mode = 0700 },
		.created = event->time,
		.modified = event->time
	};
	int rc = esc_random(record.id.bytes, sizeof(record.id.bytes), err);
	esc_commit_write(commit, arena,
			 (struct esc_write){ .kind = ESC_PUT,
					     .key = fault->key,
					     .value = esc_record_encode(arena, &record),
					     .announced = true });
	return rc;
}

/* Marks a name as deleted, so that no user can take it over and feed those who read from it. */
static void mark_deleted(struct esc_str key, struct esc_arena *arena, struct esc_commit *commit) {
	esc_commit_put(commit, arena, key, ESC_STR("{\"id\":null}"));
}

static int replace(const struct esc_fault *fault, const struct esc_event *event,
		   struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	const struct esc_name *owner = &fault->owner;
	bool is_record = esc_str_starts(fault->key, ESC_RECORD_PREFIX);
	if (fault->contents.len)
		esc_commit_put(commit, arena, esc_layout_orphans(arena, fault->contents),
			       fault->key);
	if (esc_str_starts(fault->key, ESC_GONE_PREFIX))
		mark_deleted(fault->key, arena, commit);
	if (owner->level == ESC_ROOT)
		return 0;
	if (is_record && owner->level < ESC_ENV)
		return replace_folder(fault, event, arena, commit, err);
	if (is_record)
		mark_deleted(esc_layout_gone(arena, owner), arena, commit);
	if (fault->revision)
		esc_commit_put(
			commit, arena, fault->key,
			esc_revision_lost(arena, fault->revision,
					  (struct esc_author_stamp){ event->time, event->uid }));
	esc_commit_announce(commit, arena, esc_layout_env_changes(arena, owner));
	esc_commit_announce(commit, arena, esc_layout_grant_changes(arena, owner));
	return 0;
}

static int repair_one(struct esc_repo *repo, const struct esc_fault *fault, struct esc_event event,
		      struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	event.path = esc_str_of(fault->owner.text);
	event.revision = fault->revision;
	event.detail = esc_arena_printf(&arena, "%s", ESC_QUOTE(fault->key));
	int rc = set_aside(repo, fault->key, fault->version, &arena, &commit, err);
	if (rc == 0)
		rc = replace(fault, &event, &arena, &commit, err);
	if (rc == 0)
		rc = arena.exhausted ? esc_fail_memory(err)
				     : esc_chain_commit(repo, &commit, &event, 1, err);
	return rc == ESC_CAS_FAILED ? 0 : rc;
}

static int repair_log_item(void *context, const struct esc_item *item, struct esc_err *err) {
	struct esc_repo *repo = context;
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	int rc = set_aside(repo, item->key, item->version, &arena, &commit, err);
	if (rc == 0 && arena.exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && commit.write_count)
		rc = esc_store_commit(repo->store, &commit, err);
	return rc == ESC_CAS_FAILED ? 0 : rc;
}

/* The log goes first, since the other repairs add to it. */
int esc_repo_repair(struct esc_repository *repository, struct esc_faults faults,
		    const struct esc_event *event, struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	bool has_log = false;
	for (size_t i = 0; i < faults.count; i++)
		has_log |= esc_layout_is_log(faults.items[i].key);
	int rc = has_log ? esc_log_check(repo, true, repair_log_item, repo, err) : 0;
	for (size_t i = 0; rc == 0 && i < faults.count; i++)
		if (!esc_layout_is_log(faults.items[i].key))
			rc = repair_one(repo, &faults.items[i], *event, err);
	return rc;
}
