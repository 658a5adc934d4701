#include "client/etcd/etcd.h"

#include <stdlib.h>

#include "client/etcd/commit.h"
#include "client/etcd/feed.h"
#include "core/base/thread.h"

/* A command asks for changes before each step. Without a watch, one answer serves this long. */
#define POLL_TTL (100 * ESC_MILLISECOND)

struct position_poll {
	uint64_t position;
	int64_t asked;
};

struct etcd {
	struct esc_store store;
	struct esc_arena arena; /* of the address */
	struct esc_gateway gateway;
	struct esc_pending_commits pending;
	int64_t offline;
	pthread_mutex_t watcher_mutex; /* guards `watcher` */
	struct esc_watcher *watcher;
	struct esc_etcd_feed feed;

	pthread_mutex_t poll_mutex;
	struct position_poll last_poll;
	_Atomic int64_t invalidated; /* when a commit or a new watch last made `last_poll` stale */
};

static struct etcd *etcd_of(struct esc_store *store) {
	return (struct etcd *)store;
}

static bool is_watched(struct etcd *self) {
	ESC_LOCKED(&self->watcher_mutex);
	return self->watcher;
}

static int get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
	       struct esc_item *ret, struct esc_err *err) {
	struct etcd *self = etcd_of(store);
	struct esc_lookup lookup = { .span = esc_wire_key(esc_gateway_wire(&self->gateway, arena),
							  ESC_ETCD_ITEM, key),
				     .call.deadline = esc_gateway_deadline(&self->gateway) };
	int rc = esc_pending_commits_abort(&self->gateway, &self->pending, err);
	if (rc == 0)
		rc = esc_etcd_look_up(&self->gateway, &lookup, arena, ret, err);
	ret->key = key;
	return rc;
}

static int scan(struct esc_store *store, const struct esc_scan *scan, struct esc_arena *arena,
		struct esc_items *ret, struct esc_err *err) {
	struct etcd *self = etcd_of(store);
	int rc = esc_pending_commits_abort(&self->gateway, &self->pending, err);
	return rc != 0 ? rc : esc_etcd_scan(&self->gateway, scan, arena, ret, err);
}

static int commit(struct esc_store *store, const struct esc_commit *commit, size_t *ret_guard,
		  struct esc_err *err) {
	struct etcd *self = etcd_of(store);
	uint64_t revision = 0;
	int rc = esc_pending_commits_abort(&self->gateway, &self->pending, err);
	if (rc == 0)
		rc = esc_etcd_commit(&self->gateway, &self->pending, commit, &revision, ret_guard,
				     err);
	if (rc != 0 || esc_commit_announces(commit))
		self->invalidated = esc_clock_monotonic();
	if (rc == 0 && esc_commit_announces(commit) && is_watched(self))
		esc_etcd_feed_sync(&self->gateway, &self->feed, revision);
	return rc;
}

static bool was_just_polled(struct etcd *self, uint64_t position) {
	ESC_LOCKED(&self->poll_mutex);
	return self->last_poll.position == position && self->last_poll.asked > self->invalidated &&
	       esc_clock_monotonic() - self->last_poll.asked < POLL_TTL;
}

static bool has_changed(struct esc_store *store, uint64_t position) {
	struct etcd *self = etcd_of(store);
	return position == 0 ||
	       (self->feed.trusted != position && !was_just_polled(self, position));
}

static int changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		   struct esc_changed_keys *ret, struct esc_err *err) {
	struct etcd *self = etcd_of(store);
	if (is_watched(self))
		return esc_etcd_feed_read(&self->feed, since, arena, ret, err);
	struct position_poll last_poll = { .asked = esc_clock_monotonic() };
	int rc = esc_etcd_position(&self->gateway, &last_poll.position, err);
	*ret = (struct esc_changed_keys){ .position = last_poll.position,
					  .everything = last_poll.position != since };
	ESC_LOCKED(&self->poll_mutex);
	self->last_poll = last_poll;
	return rc;
}

static int watch(struct esc_store *store, struct esc_err *err) {
	struct etcd *self = etcd_of(store);
	ESC_LOCKED(&self->watcher_mutex);
	int rc = self->watcher ? 0
			       : esc_watcher_start(&self->gateway, &self->feed, self->offline,
						   &self->watcher, err);
	self->invalidated = esc_clock_monotonic();
	if (rc != 0)
		self->feed.trusted = 0;
	return rc != 0 ? rc : esc_etcd_feed_listen(&self->feed, err);
}

/* Makes every later read ask for the revision that etcd is at now. */
static int snapshot(struct esc_store *store, struct esc_err *err) {
	struct esc_gateway *gateway = &etcd_of(store)->gateway;
	ESC_ARENA(arena);
	/* Any key will do: the reply names the revision. */
	struct esc_lookup lookup = { .span = esc_wire_key(esc_gateway_wire(gateway, &arena),
							  ESC_ETCD_ITEM, ESC_STR("")),
				     .keys_only = true,
				     .call.deadline = esc_gateway_deadline(gateway) };
	int rc = esc_etcd_look_up(gateway, &lookup, &arena, &(struct esc_item){ 0 }, err);
	if (rc == 0)
		gateway->snapshot = lookup.revision;
	return rc;
}

static int space(struct esc_store *store, struct esc_space *ret, struct esc_err *err) {
	return esc_etcd_space(&etcd_of(store)->gateway, ret, err);
}

static int compact(struct esc_store *store, struct esc_err *err) {
	return esc_etcd_compact(&etcd_of(store)->gateway, err);
}

static void destroy(struct esc_store *store) {
	struct etcd *self = etcd_of(store);
	esc_watcher_stop(self->watcher);
	esc_etcd_feed_done(&self->feed);
	esc_gateway_done(&self->gateway);
	esc_arena_done(&self->arena);
	free(self);
}

int esc_etcd_open(const char *address, const struct esc_etcd_settings *settings,
		  const struct esc_network *network, int64_t offline, struct esc_store **ret,
		  struct esc_err *err) {
	static const struct esc_store_ops ops = { .get = get,
						  .scan = scan,
						  .commit = commit,
						  .has_changed = has_changed,
						  .changes = changes,
						  .watch = watch,
						  .destroy = destroy,
						  .snapshot = snapshot,
						  .space = space,
						  .compact = compact };
	struct etcd *self = calloc(1, sizeof(*self));
	if (!self)
		return esc_fail_memory(err);
	struct esc_etcd_address parsed;
	int rc = esc_etcd_address_parse(address, &self->arena, &parsed, err);
	if (rc != 0) {
		destroy(&self->store);
		return rc;
	}
	self->store = (struct esc_store){ .ops = &ops, .is_shared = true };
	self->offline = offline;
	esc_gateway_init(&self->gateway, &parsed, settings, network);
	esc_etcd_feed_init(&self->feed);
	pthread_mutex_init(&self->pending.mutex, NULL);
	pthread_mutex_init(&self->watcher_mutex, NULL);
	pthread_mutex_init(&self->poll_mutex, NULL);
	*ret = &self->store;
	return 0;
}
