/* Logs events that come with no change, and keeps the log from filling a store that has a quota. */

#include "core/repo/log/chain.h"
#include "core/repo/log/log.h"

enum {
	EVENTS_PER_COMMIT = 1000,
	/* What the store takes beyond an event's own text, and for a commit; both are estimates. */
	ENTRY_OVERHEAD = 512,
	COMMIT_OVERHEAD = 1024,
	/* How much is written, on average, between two checks of the store's size. */
	BYTES_PER_CHECK = 128 * 1024,
	PAGES_PER_CHECK_MAX = 4,
	/* Fractions of the quota. */
	LOG_SHARE = 4,
	COMPACTION_THRESHOLD = 2,
	COMPACTION_INTERVAL = 64,
};

static uint64_t size_of(const struct esc_event *events, size_t count) {
	uint64_t bytes = COMMIT_OVERHEAD;
	for (size_t i = 0; i < count; i++)
		bytes += ENTRY_OVERHEAD + events[i].path.len + events[i].exe.len +
			 events[i].token.len + events[i].address.len + events[i].detail.len +
			 events[i].subjects.count * 2 * sizeof(*events[i].subjects.items);
	return bytes;
}

struct log_size {
	struct esc_repo *repo;
	uint64_t bytes;
};

static void add_chain(void *context, const struct esc_chain_point *head) {
	struct log_size *log_size = context;
	ESC_ARENA(arena);
	struct esc_chain_point anchor;
	struct esc_str key = esc_arena_printf(&arena, ESC_ANCHOR_PREFIX "%s",
					      head->key.ptr + strlen(ESC_HEAD_PREFIX));
	if (esc_chain_point_read(log_size->repo, key, &arena, &anchor, &(struct esc_err){ 0 }) != 0)
		return;
	/* Entries of older versions are not in `bytes`. */
	json_int_t least = (head->sequence - anchor.sequence) * ENTRY_OVERHEAD;
	log_size->bytes += (uint64_t)ESC_MAX(ESC_MAX(least, head->bytes - anchor.bytes), 0);
}

static bool is_over_its_share(struct esc_repo *repo, uint64_t share) {
	struct log_size log_size = { .repo = repo };
	return esc_chain_each_head(repo, add_chain, &log_size, &(struct esc_err){ 0 }) == 0 &&
	       log_size.bytes > share;
}

/* Runs after entries have been written. A failure only leaves the work to a later call. */
static void keep_room(struct esc_repo *repo, const struct esc_event *events, size_t count) {
	struct esc_store *store = repo->engine;
	struct esc_err ignored = { 0 };
	uint32_t random;
	if (esc_random(&random, sizeof(random), &ignored) < 0)
		return;
	/* Commands are too short-lived to count bytes, so each write checks with a probability
	 * proportional to its size. */
	double span = (double)size_of(events, count) * UINT32_MAX / (random + 1.0);
	struct esc_space space;
	if (span < BYTES_PER_CHECK || store->ops->space(store, &space, &ignored) < 0)
		return;
	uint64_t share = space.quota / LOG_SHARE;
	for (int page = 0; space.used > share && page < PAGES_PER_CHECK_MAX; page++)
		if (!is_over_its_share(repo, share) || esc_log_trim(repo, &ignored) < 0)
			break;
	if (space.used > space.quota / COMPACTION_THRESHOLD &&
	    span >= (double)space.quota / COMPACTION_INTERVAL)
		(void)store->ops->compact(store, &ignored);
}

int esc_repo_log(struct esc_repository *repository, const struct esc_event *events, size_t count,
		 struct esc_err *err) {
	count = ESC_MIN(count, EVENTS_PER_COMMIT);
	for (;; count /= 2) {
		int rc = esc_chain_commit(esc_repo_of(repository), &(struct esc_commit){ 0 },
					  events, count, err);
		if (rc == 0)
			keep_room(esc_repo_of(repository), events, count);
		if (rc != -EFBIG || count <= 1)
			return rc < 0 ? rc : (int)count;
		esc_err_clear(err);
	}
}
