#include "core/repo/log/log.h"

#include "core/base/backoff.h"
#include "core/repo/log/chain.h"

static int read_heads(struct esc_log_walk *subscription, struct esc_err *err) {
	struct esc_items heads;
	struct esc_scan scan = { .prefix = ESC_STR(ESC_HEAD_PREFIX), .keys_only = true };
	int rc = esc_chain_all_missing(subscription->repo, &subscription->arena, err);
	if (rc > 0)
		return esc_log_tampered(err, "nothing is left under", scan.prefix);
	if (rc == 0)
		rc = esc_repo_scan(subscription->repo, scan, &subscription->arena, &heads, err);
	for (size_t i = 0; rc == 0 && i < heads.count; i++)
		rc = esc_log_find_chain(subscription,
					esc_str_from(heads.items[i].key, scan.prefix.len),
					&(struct esc_log_chain *){ 0 }, err);
	return rc;
}

/* One walk through the log: of all of it, or of one writer's entries before some key. */
struct walk {
	struct esc_log_walk *subscription;
	uint64_t *count;
	struct esc_str writer, before;
};

static int follow_all(struct walk walk, const char *after, struct esc_err *err);

/* A host whose clock is behind another's, or whose commit is slow, writes among keys that have been
 * read already. An entry that seems to be missing is there by the time that its successor is. */
static int follow_missed(struct esc_log_walk *subscription, const struct esc_item *item,
			 uint64_t *count, struct esc_err *err) {
	struct esc_log_key key = esc_log_key_of(item);
	struct esc_log_chain *chain = NULL;
	int rc = esc_log_find_chain(subscription, key.writer, &chain, err);
	if (rc != 0 || key.sequence <= chain->at.sequence + 1)
		return rc;
	return follow_all((struct walk){ .subscription = subscription,
					 .count = count,
					 .writer = chain->writer,
					 .before = item->key },
			  chain->last_key, err);
}

/* Returns 1 at the end of the walk. */
static int step(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct walk *walk = context;
	if (walk->writer.len && esc_str_cmp(item->key, walk->before) >= 0)
		return 1;
	if (walk->writer.len && !esc_str_eq(esc_log_key_of(item).writer, walk->writer))
		return 0;
	int rc = walk->writer.len ? 0 : follow_missed(walk->subscription, item, walk->count, err);
	++*walk->count;
	struct esc_log_chain *chain = NULL;
	if (rc == 0)
		rc = esc_log_find_chain(walk->subscription, esc_log_key_of(item).writer, &chain,
					err);
	return rc != 0 ? rc : esc_log_follow(walk->subscription->repo, chain, item, err);
}

static int follow_all(struct walk walk, const char *after, struct esc_err *err) {
	struct esc_scan scan = { .prefix = ESC_STR(ESC_AUDIT_PREFIX),
				 .after = esc_str_of(after),
				 .limit = ESC_LOG_PAGE_ENTRIES };
	int rc = esc_store_each(walk.subscription->repo->store, scan, step, &walk, err);
	return ESC_MIN(rc, 0);
}

/* Entries that expired meanwhile would look like a hole. */
static bool anchors_moved(struct esc_log_walk *subscription) {
	for (size_t i = 0; i < subscription->count; i++) {
		struct esc_item now;
		const struct esc_chain_point *anchor = &subscription->chains[i].at;
		if (esc_repo_get(subscription->repo, anchor->key, &subscription->arena, &now,
				 &(struct esc_err){ 0 }) == 0 &&
		    now.version != anchor->version)
			return true;
	}
	return false;
}

static int check_end(struct esc_repo *repo, struct esc_log_chain *chain, struct esc_err *err) {
	int rc = chain->at.sequence < chain->head.sequence ? esc_log_cross_bridge(repo, chain, err)
							   : 0;
	if (rc < 0 || chain->at.sequence >= chain->head.sequence)
		return ESC_MIN(rc, 0);
	return esc_log_tampered(err, "the last entries are missing from", chain->head.key);
}

static int verify(struct esc_repo *repo, uint64_t *ret_count, struct esc_err *err) {
	ESC_LOG_WALK(subscription, repo);
	*ret_count = 0;
	int rc = read_heads(&subscription, err);
	size_t known = subscription.count; /* the head of a writer that begins later is read late */
	if (rc == 0)
		rc = follow_all((struct walk){ .subscription = &subscription, .count = ret_count },
				"", err);
	for (size_t i = 0; rc == 0 && i < known; i++)
		rc = check_end(repo, &subscription.chains[i], err);
	return rc == -EBADMSG && anchors_moved(&subscription) ? ESC_CAS_FAILED : rc;
}

int esc_repo_verify_log(struct esc_source *source, uint64_t *ret_count, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	int rc;
	while ((rc = verify(esc_repo_of(source), ret_count, err)) == ESC_CAS_FAILED) {
		esc_err_clear(err);
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "entries keep expiring; try again");
	}
	return rc;
}
