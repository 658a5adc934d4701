#include "core/local/log_check.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/backoff.h"
#include "core/local/chain.h"

enum {
	PAGE_ENTRIES = 1000
};

struct chain {
	struct esc_str writer;
	struct esc_link head; /* as it was before the entries were read */
	struct esc_link at;   /* from the anchor on */
	char last_key[128];   /* of the entry that it is at */
};

struct follower {
	struct esc_local *local;
	struct esc_arena arena;
	struct chain *chains;
	size_t count;
};

#define FOLLOWER(name, local) ESC_AUTO(follower_done) struct follower name = { (local) }

static void follower_done(struct follower *follower) {
	esc_arena_done(&follower->arena);
}

static int tampered(struct esc_err *err, const char *what, struct esc_str where) {
	return esc_fail(err, -EBADMSG, "the audit log has been tampered with: %s %s", what,
			ESC_QUOTE(where));
}

static int find_chain(struct follower *follower, struct esc_str writer, struct chain **ret,
		      struct esc_err *err) {
	for (size_t i = 0; i < follower->count; i++) {
		*ret = &follower->chains[i];
		if (esc_str_eq((*ret)->writer, writer))
			return 0;
	}
	struct esc_arena *arena = &follower->arena;
	struct chain chain = { esc_arena_copy(arena, writer) };
	int rc = esc_link_read(follower->local,
			       esc_arena_printf(arena, ESC_HEAD_PREFIX "%s", chain.writer.ptr),
			       arena, &chain.head, err);
	if (rc == 0)
		rc = esc_link_read(
			follower->local,
			esc_arena_printf(arena, ESC_ANCHOR_PREFIX "%s", chain.writer.ptr), arena,
			&chain.at, err);
	if (rc != 0)
		return rc;
	if (!chain.head.version)
		return tampered(err, "there is no", chain.head.key);
	ESC_APPEND(arena, follower->chains, follower->count, chain);
	if (arena->exhausted)
		return esc_fail_memory(err);
	*ret = &follower->chains[follower->count - 1];
	return 0;
}

static struct esc_str writer_of(const struct esc_item *item, json_int_t *ret_sequence) {
	struct esc_str time, writer, sequence;
	esc_str_cut(esc_str_from(item->key, strlen(ESC_AUDIT_PREFIX)), '/', &time, &sequence);
	esc_str_cut(sequence, '/', &writer, &sequence);
	*ret_sequence = strtoll(sequence.ptr, NULL, 10);
	return writer;
}

static int follow(struct follower *follower, const struct esc_item *item, struct esc_err *err) {
	json_int_t sequence;
	struct chain *chain = NULL;
	int rc = find_chain(follower, writer_of(item, &sequence), &chain, err);
	if (rc != 0)
		return rc;
	snprintf(chain->last_key, sizeof(chain->last_key), "%s", item->key.ptr);
	if (sequence != chain->at.sequence + 1)
		return tampered(err, "entries are missing, or out of place, before", item->key);
	size_t split = ESC_MIN(item->value.len, ESC_MAC_LEN);
	rc = esc_link_advance(follower->local, &chain->at, item->key,
			      esc_str_from(item->value, split), &follower->arena, err);
	if (rc == 0 && !esc_mac_is(&chain->at.last, esc_str_slice(item->value, 0, split)))
		return tampered(err, "this entry was altered:", item->key);
	return rc;
}

static int read_heads(struct follower *follower, struct esc_err *err) {
	struct esc_items heads;
	struct esc_scan scan = { ESC_STR(ESC_HEAD_PREFIX), .keys_only = true };
	int rc = esc_chain_all_missing(follower->local, &follower->arena, err);
	if (rc > 0)
		return tampered(err, "nothing is left under", scan.prefix);
	if (rc == 0)
		rc = esc_local_scan(follower->local, scan, &follower->arena, &heads, err);
	for (size_t i = 0; rc == 0 && i < heads.count; i++)
		rc = find_chain(follower, esc_str_from(heads.items[i].key, scan.prefix.len),
				&(struct chain *){ 0 }, err);
	return rc;
}

/* One walk through the log: of all of it, or of one writer's entries before some key. */
struct walk {
	struct follower *follower;
	uint64_t *count;
	struct esc_str writer, before;
};

static int follow_all(struct walk walk, const char *after, struct esc_err *err);

/* A host whose clock is behind another's, or whose commit is slow, writes among keys that have been
 * read already. An entry that seems to be missing is there by the time that its successor is. */
static int follow_missed(struct follower *follower, const struct esc_item *item, uint64_t *count,
			 struct esc_err *err) {
	json_int_t sequence;
	struct chain *chain = NULL;
	int rc = find_chain(follower, writer_of(item, &sequence), &chain, err);
	if (rc != 0 || sequence <= chain->at.sequence + 1)
		return rc;
	return follow_all((struct walk){ follower, count, chain->writer, item->key },
			  chain->last_key, err);
}

/* Returns 1 at the end of the walk. */
static int step(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct walk *walk = context;
	if (walk->writer.len && esc_str_cmp(item->key, walk->before) >= 0)
		return 1;
	if (walk->writer.len && !esc_str_eq(writer_of(item, &(json_int_t){ 0 }), walk->writer))
		return 0;
	int rc = walk->writer.len ? 0 : follow_missed(walk->follower, item, walk->count, err);
	++*walk->count;
	return rc != 0 ? rc : follow(walk->follower, item, err);
}

static int follow_all(struct walk walk, const char *after, struct esc_err *err) {
	struct esc_scan scan = { ESC_STR(ESC_AUDIT_PREFIX), esc_str_of(after), PAGE_ENTRIES };
	int rc = esc_local_each(walk.follower->local, scan, step, &walk, err);
	return ESC_MIN(rc, 0);
}

/* Entries that expired meanwhile would look like a hole. */
static bool anchors_moved(struct follower *follower) {
	for (size_t i = 0; i < follower->count; i++) {
		struct esc_item now;
		const struct esc_link *anchor = &follower->chains[i].at;
		if (esc_local_get(follower->local, anchor->key, &follower->arena, &now,
				  &(struct esc_err){ 0 }) == 0 &&
		    now.version != anchor->version)
			return true;
	}
	return false;
}

static int verify(struct esc_local *local, uint64_t *ret_count, struct esc_err *err) {
	FOLLOWER(follower, local);
	*ret_count = 0;
	int rc = read_heads(&follower, err);
	size_t known = follower.count; /* the head of a writer that begins later is read late */
	if (rc == 0)
		rc = follow_all((struct walk){ &follower, ret_count }, "", err);
	for (size_t i = 0; rc == 0 && i < known; i++)
		if (follower.chains[i].at.sequence < follower.chains[i].head.sequence)
			rc = tampered(err, "the last entries are missing from",
				      follower.chains[i].head.key);
	return rc == -EBADMSG && anchors_moved(&follower) ? -EAGAIN : rc;
}

int esc_local_verify_log(struct esc_source *source, uint64_t *ret_count, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	int rc;
	while ((rc = verify(esc_local_of(source), ret_count, err)) == -EAGAIN) {
		esc_err_clear(err);
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "entries keep expiring; try again");
	}
	return rc;
}

static bool is_gone(struct esc_local *local, struct esc_str key) {
	ESC_ARENA(arena);
	struct esc_item item;
	return esc_local_get(local, key, &arena, &item, &(struct esc_err){ 0 }) == 0 &&
	       !item.version;
}

/* Returns 1 if there may be more to do. */
static int expire_some(struct esc_local *local, int64_t before, size_t limit, struct esc_err *err) {
	FOLLOWER(follower, local);
	struct esc_arena *arena = &follower.arena;
	struct esc_str end = esc_arena_printf(arena, ESC_AUDIT_PREFIX ESC_KEY_NUMBER,
					      (long long)ESC_MAX(before, 0));
	struct esc_commit commit = { 0 };
	struct esc_items page = { 0 };
	int rc = esc_local_scan(local,
				(struct esc_scan){ ESC_STR(ESC_AUDIT_PREFIX), .limit = limit },
				arena, &page, err);
	for (size_t i = 0; rc == 0 && i < page.count && esc_str_cmp(page.items[i].key, end) < 0;
	     i++) {
		rc = follow(&follower, &page.items[i], err);
		esc_commit_write(&commit, arena,
				 (struct esc_write){ ESC_REMOVE, page.items[i].key });
	}
	/* Another process has moved an anchor past these entries since they were read. */
	if (rc == -EBADMSG && page.count && is_gone(local, page.items[0].key)) {
		esc_err_clear(err);
		return -EAGAIN;
	}
	size_t expired = commit.write_count;
	for (size_t i = 0; rc == 0 && i < follower.count; i++)
		rc = esc_link_write(local, &follower.chains[i].at, arena, &commit, err);
	if (rc == 0 && arena->exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && expired)
		rc = local->store->ops->commit(local->store, &commit, &(size_t){ 0 }, err);
	return rc < 0 ? rc : expired == limit;
}

int esc_local_expire_log(struct esc_source *source, int64_t before, struct esc_err *err) {
	/* One entry is enough to see that nothing is due, as is usual. */
	int rc = expire_some(esc_local_of(source), before, 1, err);
	while (rc > 0)
		rc = expire_some(esc_local_of(source), before, PAGE_ENTRIES, err);
	return rc == -EAGAIN ? 0 : rc; /* another process is at it */
}
