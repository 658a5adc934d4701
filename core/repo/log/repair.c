/* Finds all the damage in the audit log, and bridges its chains across what is set aside. */

#include <stdio.h>

#include "core/repo/log/chain.h"
#include "core/repo/log/log.h"

/* A chain that may be broken. */
struct checked_chain {
	struct esc_log_chain chain;
	/* Two guesses at the signature of the last entry, if that did not verify: the stored one,
	 * in case the text is damaged, and the one computed from the text. */
	struct esc_chain_point guesses[2];
	bool has_guesses;
};

struct check {
	struct esc_repo *repo;
	bool repair;
	esc_item_visitor *damaged;
	void *context;
	struct esc_arena arena;
	struct checked_chain *chains;
	size_t count;
	uint64_t faults;
};

static void check_done(struct check *check) {
	esc_arena_done(&check->arena);
}

static int report(struct check *check, const struct esc_item *item, struct esc_err *err) {
	check->faults++;
	return check->damaged(check->context, item, err);
}

static int check_point(void *context, const struct esc_item *item, struct esc_err *err) {
	struct check *check = context;
	ESC_ARENA(arena);
	struct esc_err cause = { 0 };
	int rc = esc_chain_point_read(check->repo, item->key, &arena,
				      &(struct esc_chain_point){ 0 }, &cause);
	if (rc == -EBADMSG)
		return report(check, item, err);
	return rc < 0 ? esc_fail(err, rc, "%s", cause.msg) : 0;
}

/* A point that does not verify has been reported already, and counts as absent. */
static int read_point(struct check *check, const char *prefix, struct esc_str writer,
		      struct esc_chain_point *ret, struct esc_err *err) {
	struct esc_str key = esc_arena_printf(&check->arena, "%s%s", prefix, writer.ptr);
	int rc = esc_chain_point_read(check->repo, key, &check->arena, ret, err);
	if (rc != -EBADMSG)
		return rc;
	esc_err_clear(err);
	*ret = (struct esc_chain_point){ .key = key, .version = ret->version };
	return 0;
}

static int find_chain(struct check *check, struct esc_str writer, struct checked_chain **ret,
		      struct esc_err *err) {
	for (size_t i = 0; i < check->count; i++) {
		*ret = &check->chains[i];
		if (esc_str_eq((*ret)->chain.writer, writer))
			return 0;
	}
	struct checked_chain found = { .chain = { .writer =
							  esc_arena_copy(&check->arena, writer) } };
	struct esc_log_chain *chain = &found.chain;
	int rc = read_point(check, ESC_HEAD_PREFIX, chain->writer, &chain->head, err);
	if (rc == 0)
		rc = read_point(check, ESC_ANCHOR_PREFIX, chain->writer, &chain->at, err);
	ESC_APPEND(&check->arena, check->chains, check->count, found);
	if (rc != 0 || check->arena.exhausted)
		return rc != 0 ? rc : esc_fail_memory(err);
	*ret = &check->chains[check->count - 1];
	return 0;
}

static int add_writer(void *context, const struct esc_item *head, struct esc_err *err) {
	return find_chain(context, esc_str_from(head->key, strlen(ESC_HEAD_PREFIX)),
			  &(struct checked_chain *){ 0 }, err);
}

/* Stores a point of a chain under a key, whatever is there. */
static int put_point(struct check *check, struct esc_str key, struct esc_chain_point point,
		     struct esc_err *err) {
	if (!check->repair)
		return 0;
	ESC_ARENA(arena);
	struct esc_repo *repo = check->repo;
	struct esc_commit commit = { 0 };
	struct esc_item old = { 0 };
	int rc = esc_repo_get(repo, key, &arena, &old, err);
	point.key = key;
	point.version = old.version;
	if (rc == 0)
		rc = esc_chain_point_write(repo, &point, &arena, &commit, err);
	if (rc == 0 && arena.exhausted)
		return esc_fail_memory(err);
	return rc != 0 ? rc : esc_store_commit(repo->store, &commit, err);
}

static int bridge_to(struct check *check, struct esc_log_chain *chain,
		     const struct esc_chain_point *to, struct esc_err *err) {
	ESC_ARENA(arena);
	int rc = put_point(check, esc_log_bridge_key(chain, &arena),
			   (struct esc_chain_point){ .sequence = to->sequence, .last = to->last },
			   err);
	chain->at.sequence = to->sequence;
	chain->at.last = to->last;
	return rc;
}

/* Returns 1 if the entry follows one that is damaged, or starts the chain anew. Only a holder of
 * the key can make an entry that fits a guess, so none that is forged is let in. */
static int rejoin(struct check *check, struct checked_chain *checked_chain,
		  const struct esc_item *entry, struct esc_err *err) {
	const struct esc_chain_point guesses[] = { checked_chain->guesses[0],
						   checked_chain->guesses[1],
						   { .sequence = 1 } };
	for (size_t i = 0; i < ESC_COUNT(guesses); i++) {
		struct esc_chain_point from = guesses[i];
		from.sequence = esc_log_key_of(entry).sequence - 1;
		struct esc_chain_point to = from;
		int rc = esc_log_try_entry(check->repo, &to, entry, err);
		if (rc == 0)
			continue;
		if (rc > 0)
			rc = checked_chain->has_guesses
				     ? 0
				     : report(check, &(struct esc_item){ .key = entry->key }, err);
		if (rc == 0)
			rc = bridge_to(check, &checked_chain->chain, &from, err);
		checked_chain->chain.at = to;
		return rc != 0 ? rc : 1;
	}
	return 0;
}

static int check_entry(void *context, const struct esc_item *entry, struct esc_err *err) {
	struct check *check = context;
	struct esc_log_key key = esc_log_key_of(entry);
	struct checked_chain *checked_chain = NULL;
	int rc = find_chain(check, key.writer, &checked_chain, err);
	if (rc != 0)
		return rc;
	struct esc_log_chain *chain = &checked_chain->chain;
	/* Skip an entry that was written after the heads were read: the scan may have passed the
	 * key of its predecessor. */
	if (chain->head.sequence > 1 && !checked_chain->has_guesses &&
	    key.time >= chain->head.time && chain->at.sequence >= chain->head.sequence &&
	    key.sequence > chain->head.sequence) {
		struct esc_chain_point head;
		rc = read_point(check, ESC_HEAD_PREFIX, chain->writer, &head, err);
		if (rc != 0 || head.sequence >= key.sequence)
			return rc;
	}
	rc = esc_log_verify_next(check->repo, chain, entry, err);
	if (rc == -EBADMSG) {
		esc_err_clear(err);
		rc = rejoin(check, checked_chain, entry, err);
	} else if (rc == 0) {
		rc = 1;
	}
	if (rc != 0) {
		checked_chain->has_guesses = false;
		chain->at.time = key.time;
		return ESC_MIN(rc, 0);
	}
	size_t split = ESC_MIN(entry->value.len, ESC_MAC_LEN);
	checked_chain->guesses[1] =
		checked_chain->has_guesses ? checked_chain->guesses[0] : chain->at;
	snprintf(checked_chain->guesses[0].last.hex, sizeof(checked_chain->guesses[0].last.hex),
		 "%.*s", (int)split, entry->value.ptr);
	checked_chain->has_guesses = true;
	rc = esc_chain_point_advance(check->repo, &checked_chain->guesses[1], entry->key,
				     esc_str_from(entry->value, split), err);
	return rc != 0 ? rc : report(check, entry, err);
}

static int check_end(struct check *check, struct checked_chain *checked_chain,
		     struct esc_err *err) {
	struct esc_log_chain *chain = &checked_chain->chain;
	if (!chain->head.sequence) {
		if (!chain->at.sequence)
			return 0;
		int rc = chain->head.version || check->repair
				 ? 0
				 : report(check, &(struct esc_item){ .key = chain->head.key }, err);
		check->faults++;
		return rc != 0 ? rc : put_point(check, chain->head.key, chain->at, err);
	}
	struct esc_log_chain bridged = *chain;
	int rc = chain->at.sequence < chain->head.sequence
			 ? esc_log_cross_bridge(check->repo, &bridged, &(struct esc_err){ 0 })
			 : 0;
	if ((rc > 0 ? bridged.at.sequence : chain->at.sequence) >= chain->head.sequence)
		return 0;
	rc = checked_chain->has_guesses
		     ? 0
		     : report(check, &(struct esc_item){ .key = chain->head.key }, err);
	return rc != 0 ? rc : bridge_to(check, chain, &chain->head, err);
}

static int each(struct check *check, const char *prefix, esc_item_visitor *visit,
		struct esc_err *err) {
	struct esc_scan scan = { .prefix = esc_str_of(prefix), .limit = ESC_LOG_PAGE_ENTRIES };
	return esc_store_each(check->repo->store, scan, visit, check, err);
}

int esc_log_check(struct esc_repo *repo, bool repair, esc_item_visitor *damaged, void *context,
		  struct esc_err *err) {
	ESC_AUTO(check_done)
	struct check check = {
		.repo = repo, .repair = repair, .damaged = damaged, .context = context
	};
	int rc = each(&check, ESC_HEAD_PREFIX, check_point, err);
	if (rc == 0)
		rc = each(&check, ESC_ANCHOR_PREFIX, check_point, err);
	if (rc != 0)
		return rc;
	/* Verify first: unlike the walk below, that allows for concurrent writes and expiry. */
	rc = esc_repo_verify_log(&repo->repository, &(uint64_t){ 0 }, err);
	if (rc == -EBADMSG) {
		esc_err_clear(err);
		rc = each(&check, ESC_HEAD_PREFIX, add_writer, err);
		if (rc == 0)
			rc = each(&check, ESC_AUDIT_PREFIX, check_entry, err);
		for (size_t i = 0; rc == 0 && i < check.count; i++)
			rc = check_end(&check, &check.chains[i], err);
		if (rc == 0 && !check.faults)
			rc = report(&check, &(struct esc_item){ .key = ESC_STR(ESC_HEAD_PREFIX) },
				    err);
	}
	if (rc != 0 || !repair || !check.faults)
		return rc;
	struct esc_event gap = esc_event_gap(
		check.faults, ESC_STR("damaged or missing records were set aside by a repair"));
	return esc_chain_commit(repo, &(struct esc_commit){ 0 }, &gap, 1, err);
}
