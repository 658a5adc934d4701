/* Removes old entries from the start of each chain. They are verified first, so that expiry never
 * hides tampering. */

#include <stdio.h>
#include <stdlib.h>

#include "core/repo/items/items.h"
#include "core/repo/log/chain.h"
#include "core/repo/log/log.h"

/* A key that is this much later than its event was not dated by the clock; see has_future_key(). */
#define KEY_LEAD_USUAL_MAX (60 * ESC_SECOND)

/* One page of entries that are being removed. */
struct removal {
	struct esc_log_walk walk;
	struct esc_commit commit;
	size_t entries;
};

static void removal_done(struct removal *removal) {
	esc_log_walk_done(&removal->walk);
}

static int add_entry(struct removal *removal, const struct esc_item *entry, struct esc_err *err) {
	struct esc_log_walk *walk = &removal->walk;
	struct esc_log_chain *chain = NULL;
	int rc = esc_log_find_chain(walk, esc_log_key_of(entry).writer, &chain, err);
	if (rc == 0)
		rc = esc_log_verify_next(walk->repo, chain, entry, err);
	if (rc != 0)
		return rc;
	if (esc_entry_times(entry).measured) /* the head counts only such entries */
		chain->at.bytes += (json_int_t)(entry->key.len + entry->value.len);
	esc_commit_write(&removal->commit, &walk->arena,
			 (struct esc_write){ .kind = ESC_REMOVE, .key = entry->key });
	removal->entries++;
	return 0;
}

static int move_anchors(struct removal *removal, struct esc_err *err) {
	struct esc_log_walk *walk = &removal->walk;
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < walk->count; i++)
		rc = esc_chain_point_write(walk->repo, &walk->chains[i].at, &walk->arena,
					   &removal->commit, err);
	return rc == 0 && walk->arena.exhausted ? esc_fail_memory(err) : rc;
}

/* A chain looks broken if another process has removed the page since it was read. That is
 * ESC_CAS_FAILED. */
static int check_race(struct esc_repo *repo, struct esc_items page, int rc, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item item;
	if (rc != -EBADMSG || !page.count ||
	    esc_repo_get(repo, page.items[0].key, &arena, &item, &(struct esc_err){ 0 }) != 0 ||
	    item.version)
		return rc;
	esc_err_clear(err);
	return ESC_CAS_FAILED;
}

int esc_log_trim(struct esc_repo *repo, struct esc_err *err) {
	ESC_AUTO(removal_done) struct removal removal = { .walk = { .repo = repo } };
	struct esc_scan scan = { .prefix = ESC_STR(ESC_AUDIT_PREFIX),
				 .limit = ESC_LOG_PAGE_ENTRIES };
	struct esc_items page = { 0 };
	int rc = esc_repo_scan(repo, scan, &removal.walk.arena, &page, err);
	for (size_t i = 0; rc == 0 && i < page.count; i++)
		rc = add_entry(&removal, &page.items[i], err);
	if (rc == 0)
		rc = move_anchors(&removal, err);
	struct esc_event gap =
		esc_event_gap(removal.entries,
			      ESC_STR("the oldest records were removed to keep etcd from filling"));
	if (rc == 0 && removal.entries)
		rc = esc_chain_commit(repo, &removal.commit, &gap, 1, err);
	rc = check_race(repo, page, rc, err);
	return rc == ESC_CAS_FAILED ? 0 : rc;
}

struct expiry {
	struct esc_repo *repo;
	int64_t retention, wall;
	int64_t measured;              /* 0 until it is needed */
	char after[ESC_LOG_KEY_BYTES]; /* empty until some entries have been skipped */
	size_t page_size;
};

/* Returns 1 if both clocks let the entry go. One that was dated by a wrong clock is far from the
 * time of day in either direction, so the measured time alone decides on it. */
static int is_due(struct expiry *expiry, struct esc_log_walk *walk, const struct esc_item *entry,
		  struct esc_err *err) {
	struct esc_log_key key = esc_log_key_of(entry);
	struct esc_entry_times times = esc_entry_times(entry);
	if (llabs(expiry->wall - (times.wall ? times.wall : key.time)) <= expiry->retention)
		return 0;
	struct esc_log_chain *chain = NULL;
	int rc = expiry->measured ? 0 : esc_log_clock_read(expiry->repo, &expiry->measured, err);
	if (rc == 0)
		rc = esc_log_find_chain(walk, key.writer, &chain, err);
	if (rc != 0)
		return rc;
	/* An entry with no measured time was written before its head's first reading. */
	const struct esc_clock_reading *clock = &chain->head.clock;
	if (!times.measured)
		times.measured = clock->measured ? ESC_MIN(key.time, clock->first) : key.time;
	if (expiry->measured - times.measured <= expiry->retention)
		return 0;
	if (!expiry->after[0])
		return 1;
	struct esc_log_chain trial = *chain; /* the entry's predecessor may have been skipped */
	return esc_log_verify_next(expiry->repo, &trial, entry, &(struct esc_err){ 0 }) == 0;
}

/* Keys never go back in time. So once a host's clock has been ahead, all its keys carry that time
 * until the real time catches up. */
static bool has_future_key(struct esc_log_walk *walk, const struct esc_item *entry) {
	struct esc_log_key key = esc_log_key_of(entry);
	struct esc_log_chain *chain = NULL;
	return key.time - KEY_LEAD_USUAL_MAX > esc_entry_times(entry).wall &&
	       esc_log_find_chain(walk, key.writer, &chain, &(struct esc_err){ 0 }) == 0 &&
	       chain->head.time == key.time;
}

/* Finds where older entries may lie beyond one that must stay. False if there is no such place. */
static bool skip_past(struct expiry *expiry, struct esc_log_walk *walk,
		      const struct esc_item *entry) {
	struct esc_log_key key = esc_log_key_of(entry);
	char next[ESC_LOG_KEY_BYTES];
	if (has_future_key(walk, entry))
		snprintf(next, sizeof(next), ESC_AUDIT_PREFIX ESC_KEY_NUMBER "/%.*s/~",
			 (long long)key.time, (int)key.writer.len, key.writer.ptr);
	else
		snprintf(next, sizeof(next), ESC_AUDIT_PREFIX ESC_KEY_NUMBER,
			 (long long)expiry->wall);
	memcpy(expiry->after, next, sizeof(next));
	expiry->page_size = 1;
	return esc_str_cmp(esc_str_of(next), entry->key) > 0;
}

/* Returns 1 if there may be more to do. */
static int expire_page(struct expiry *expiry, struct esc_err *err) {
	struct esc_repo *repo = expiry->repo;
	ESC_AUTO(removal_done) struct removal removal = { .walk = { .repo = repo } };
	struct esc_scan scan = { .prefix = ESC_STR(ESC_AUDIT_PREFIX),
				 .after = esc_str_of(expiry->after),
				 .limit = expiry->page_size };
	struct esc_items page = { 0 };
	int rc = esc_repo_scan(repo, scan, &removal.walk.arena, &page, err);
	while (rc == 0 && removal.entries < page.count) {
		const struct esc_item *entry = &page.items[removal.entries];
		rc = is_due(expiry, &removal.walk, entry, err);
		if (rc <= 0)
			break;
		rc = add_entry(&removal, entry, err);
	}
	if (rc == 0 && removal.entries && (rc = move_anchors(&removal, err)) == 0)
		rc = esc_store_commit(repo->store, &removal.commit, err);
	if (rc != 0)
		return check_race(repo, page, rc, err);
	if (removal.entries < page.count)
		return skip_past(expiry, &removal.walk, &page.items[removal.entries]);
	expiry->page_size = ESC_LOG_PAGE_ENTRIES;
	return page.count == scan.limit;
}

int esc_repo_expire_log(struct esc_repository *repository, int64_t retention, struct esc_err *err) {
	/* One entry is enough to see that nothing is due, as is usual. */
	struct expiry expiry = { .repo = esc_repo_of(repository),
				 .retention = retention,
				 .wall = esc_clock_wall(),
				 .page_size = 1 };
	int rc;
	while ((rc = expire_page(&expiry, err)) > 0)
		continue;
	return rc == ESC_CAS_FAILED ? 0 : rc; /* another process is expiring the log */
}
