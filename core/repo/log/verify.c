/* Verifies the whole audit log, while others go on writing and expiring it. */
#include "core/repo/log/log.h"

#include "core/base/backoff.h"
#include "core/repo/log/chain.h"

static int read_heads(struct esc_log_walk *walk, struct esc_err *err) {
	struct esc_items heads;
	struct esc_scan scan = { .prefix = ESC_STR(ESC_HEAD_PREFIX), .keys_only = true };
	int rc = esc_chain_all_missing(walk->repo, &walk->arena, err);
	if (rc > 0)
		return esc_log_tampered(err, "nothing is left under", scan.prefix);
	if (rc == 0)
		rc = esc_repo_scan(walk->repo, scan, &walk->arena, &heads, err);
	for (size_t i = 0; rc == 0 && i < heads.count; i++)
		rc = esc_log_find_chain(walk, esc_str_from(heads.items[i].key, scan.prefix.len),
					&(struct esc_log_chain *){ 0 }, err);
	return rc;
}

/* One pass over the log: over all of it, or over one writer's entries before some key. */
struct pass {
	struct esc_log_walk *walk;
	uint64_t *count;
	struct esc_str writer, before;
};

static int verify_range(struct pass pass, const char *after, struct esc_err *err);

/* A host whose clock is behind another's, or whose commit is slow, writes among keys that have been
 * read already. An entry that seems to be missing is there by the time that its successor is. */
static int verify_missed(struct esc_log_walk *walk, const struct esc_item *item, uint64_t *count,
			 struct esc_err *err) {
	struct esc_log_key key = esc_log_key_of(item);
	struct esc_log_chain *chain = NULL;
	int rc = esc_log_find_chain(walk, key.writer, &chain, err);
	if (rc != 0 || key.sequence <= chain->at.sequence + 1)
		return rc;
	return verify_range((struct pass){ .walk = walk,
					   .count = count,
					   .writer = chain->writer,
					   .before = item->key },
			    chain->last_key, err);
}

/* Returns 1 at the end of the pass. */
static int verify_entry(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct pass *pass = context;
	if (pass->writer.len && esc_str_cmp(item->key, pass->before) >= 0)
		return 1;
	if (pass->writer.len && !esc_str_eq(esc_log_key_of(item).writer, pass->writer))
		return 0;
	int rc = pass->writer.len ? 0 : verify_missed(pass->walk, item, pass->count, err);
	++*pass->count;
	struct esc_log_chain *chain = NULL;
	if (rc == 0)
		rc = esc_log_find_chain(pass->walk, esc_log_key_of(item).writer, &chain, err);
	return rc != 0 ? rc : esc_log_verify_next(pass->walk->repo, chain, item, err);
}

static int verify_range(struct pass pass, const char *after, struct esc_err *err) {
	struct esc_scan scan = { .prefix = ESC_STR(ESC_AUDIT_PREFIX),
				 .after = esc_str_of(after),
				 .limit = ESC_LOG_PAGE_ENTRIES };
	int rc = esc_store_each(pass.walk->repo->store, scan, verify_entry, &pass, err);
	return ESC_MIN(rc, 0);
}

/* Entries that expired meanwhile would look like a hole. */
static bool anchors_moved(struct esc_log_walk *walk) {
	for (size_t i = 0; i < walk->count; i++) {
		struct esc_item now;
		const struct esc_chain_point *anchor = &walk->chains[i].at;
		if (esc_repo_get(walk->repo, anchor->key, &walk->arena, &now,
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
	ESC_AUTO(esc_log_walk_done) struct esc_log_walk walk = { .repo = repo };
	*ret_count = 0;
	int rc = read_heads(&walk, err);
	size_t known = walk.count; /* the head of a writer that begins later is read late */
	if (rc == 0)
		rc = verify_range((struct pass){ .walk = &walk, .count = ret_count }, "", err);
	for (size_t i = 0; rc == 0 && i < known; i++)
		rc = check_end(repo, &walk.chains[i], err);
	return rc == -EBADMSG && anchors_moved(&walk) ? ESC_CAS_FAILED : rc;
}

int esc_repo_verify_log(struct esc_repository *repository, uint64_t *ret_count,
			struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	int rc;
	while ((rc = verify(esc_repo_of(repository), ret_count, err)) == ESC_CAS_FAILED) {
		esc_err_clear(err);
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY, "entries keep expiring; try again");
	}
	return rc;
}
