/* A thread that keeps the feed current with an etcd watch. A dead watch can stay silent for ever,
 * so the thread also probes the feed's position now and then, which is how it notices an outage. */
#include "client/etcd/feed.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/thread.h"

#define PROBE_INTERVAL (2 * ESC_SECOND)
#define RETRY_TIME (100 * ESC_MILLISECOND)
#define RETRY_TIME_MAX ESC_SECOND

enum {
	FETCHED_MAX = 64 /* entries of the feed; past this, a jump is cheaper */
};

struct esc_watcher {
	struct esc_gateway *gateway;
	struct esc_etcd_feed *feed;
	int64_t offline;
	pthread_t thread;
	atomic_bool is_stopping;
	int stop_fd; /* an eventfd that wakes the thread */

	uint64_t target;   /* the position that the last probe found */
	uint64_t complete; /* a revision up to which the feed has missed nothing */
	int64_t probed;    /* when the last probe that succeeded began */
	int64_t confirmed; /* when the feed was last known to be current */
	int64_t failing;   /* since when every probe has failed, or 0 */

	size_t member_index; /* of the member that is watched */
	bool is_stuck;       /* the watch cannot bring the feed to the target */
};

static int read_position(struct esc_gateway *gateway, struct esc_lookup *lookup, uint64_t *ret,
			 struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item item = { 0 };
	lookup->span = esc_etcd_feed_key(esc_gateway_wire(gateway, &arena));
	lookup->keys_only = true;
	int rc = esc_etcd_look_up(gateway, lookup, &arena, &item, err);
	if (rc == 0)
		*ret = esc_etcd_feed_position(item.version);
	return rc;
}

int esc_etcd_position(struct esc_gateway *gateway, uint64_t *ret, struct esc_err *err) {
	return read_position(gateway,
			     &(struct esc_lookup){ .call.deadline = esc_gateway_deadline(gateway) },
			     ret, err);
}

/* Reads the entries up to a position from etcd's history. A jump would be simpler, but it empties
 * the process's caches, just when an outage may be starting. */
static int fetch_entries(struct esc_gateway *gateway, struct esc_etcd_feed *feed, uint64_t position,
			 struct esc_deadline deadline, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item entries[FETCHED_MAX] = { 0 };
	struct esc_lookup lookup = { .span = esc_etcd_feed_key(esc_gateway_wire(gateway, &arena)),
				     .revision = position,
				     .call.deadline = deadline };
	size_t count = 0;
	for (uint64_t known = esc_etcd_feed_newest(feed); lookup.revision > known; count++) {
		if (count == FETCHED_MAX)
			return -E2BIG;
		int rc = esc_etcd_look_up(gateway, &lookup, &arena, &entries[count], err);
		if (rc != 0)
			return rc;
		lookup.revision = esc_etcd_feed_position(entries[count].version) - 1;
	}
	while (count--)
		esc_etcd_feed_add(feed, entries[count].version, entries[count].value);
	return 0;
}

void esc_etcd_feed_sync(struct esc_gateway *gateway, struct esc_etcd_feed *feed,
			uint64_t position) {
	if (!esc_etcd_feed_await(feed, position))
		(void)fetch_entries(gateway, feed, position, esc_gateway_deadline(gateway),
				    &(struct esc_err){ 0 });
	for (uint64_t known; (known = esc_etcd_feed_newest(feed)) < position;)
		esc_etcd_feed_jump(feed, known, position);
}

static bool has_reached_target(struct esc_watcher *watcher) {
	if (esc_etcd_feed_newest(watcher->feed) < watcher->target)
		return false;
	watcher->confirmed = watcher->probed;
	esc_etcd_feed_set_failure(watcher->feed, 0, NULL);
	return true;
}

static void record_failure(struct esc_watcher *watcher, int rc, int64_t began,
			   struct esc_err *err) {
	int64_t now = esc_clock_monotonic();
	watcher->failing = watcher->failing ? watcher->failing : began;
	/* Once etcd counts as down, callers fail at once and do not each wait for a timeout. */
	watcher->gateway->is_down =
		rc == ESC_OUTAGE && now - watcher->failing >= watcher->gateway->settings.timeout;
	if (rc != ESC_OUTAGE || now - watcher->confirmed >= watcher->offline)
		esc_etcd_feed_set_failure(watcher->feed, rc, err);
}

static bool probe(struct esc_watcher *watcher) {
	struct esc_lookup lookup = { .call = { .deadline = { INT64_MAX, &watcher->is_stopping },
					       .retry = ESC_ETCD_PROBE } };
	struct esc_err err = { 0 };
	int64_t began = esc_clock_monotonic();
	uint64_t known = esc_etcd_feed_newest(watcher->feed);
	int rc = read_position(watcher->gateway, &lookup, &watcher->target, &err);
	/* etcd goes back when it is restored from a snapshot. */
	bool went_back = watcher->target < known || lookup.revision < watcher->complete;
	if (rc == 0 && !went_back && watcher->is_stuck) {
		struct esc_deadline deadline = { began + watcher->gateway->settings.timeout,
						 &watcher->is_stopping };
		rc = fetch_entries(watcher->gateway, watcher->feed, watcher->target, deadline,
				   &err);
	}
	if (rc != 0 && rc != ESC_ETCD_COMPACTED && rc != -E2BIG) {
		record_failure(watcher, rc, began, &err);
		return false;
	}
	if (rc != 0 || went_back)
		esc_etcd_feed_jump(watcher->feed, known, watcher->target);
	watcher->gateway->is_down = false;
	watcher->failing = 0;
	watcher->probed = began;
	watcher->is_stuck |= went_back;
	if (has_reached_target(watcher))
		watcher->complete = lookup.revision;
	return true;
}

/* False if the watch is over. */
static bool take_line(struct esc_watcher *watcher, struct esc_str line) {
	ESC_ARENA(arena);
	ESC_ETCD_JSON(json);
	json = json_loadb(line.ptr, line.len, 0, NULL);
	const json_t *result = json_object_get(json, "result"),
		     *events = json_object_get(result, "events");
	for (size_t i = 0; i < json_array_size(events); i++) {
		struct esc_item item;
		if (esc_wire_item(json_object_get(json_array_get(events, i), "kv"), &arena, &item,
				  &(struct esc_err){ 0 }) != 0)
			return false;
		esc_etcd_feed_add(watcher->feed, item.version, item.value);
	}
	return result && !json_is_true(json_object_get(result, "canceled"));
}

static int on_data(void *context, struct esc_str *unread) {
	struct esc_watcher *watcher = context;
	for (struct esc_str line, rest; esc_str_cut(*unread, '\n', &line, &rest); *unread = rest)
		if (!take_line(watcher, line))
			return -1;
	bool is_behind = !has_reached_target(watcher);
	int64_t left = watcher->probed + PROBE_INTERVAL - esc_clock_monotonic();
	if (left <= 0 && (is_behind || !probe(watcher)))
		return -1;
	if (watcher->is_stopping || watcher->is_stuck ||
	    watcher->member_index != watcher->gateway->member_index)
		return -1;
	return (int)(ESC_MAX(left, 0) / ESC_MILLISECOND + 1);
}

static void watch(struct esc_watcher *watcher) {
	ESC_ARENA(arena);
	struct esc_wire wire = esc_gateway_wire(watcher->gateway, &arena);
	uint64_t newest = esc_etcd_feed_newest(watcher->feed);
	struct esc_etcd_call call = {
		.path = "watch",
		.body = esc_arena_printf(
			&arena, "{\"create_request\":{%s,\"start_revision\":\"%" PRIu64 "\"}}",
			esc_wire_span(wire, esc_etcd_feed_key(wire)),
			ESC_MAX(watcher->complete, newest) + 1),
		.deadline = { INT64_MAX },
		.stream = &(struct esc_stream){ .on_data = on_data,
						.context = watcher,
						.wake_fd = watcher->stop_fd },
	};
	watcher->is_stuck = false;
	watcher->member_index = watcher->gateway->member_index;
	if (!arena.exhausted)
		esc_gateway_listen(watcher->gateway, &call);
	esc_gateway_next_member(watcher->gateway, watcher->member_index);
	/* The watch is stuck if the history was compacted, or if a proxy holds its events back. */
	watcher->is_stuck = esc_etcd_feed_newest(watcher->feed) < watcher->target;
}

static void *run(void *context) {
	struct esc_watcher *watcher = context;
	while (!watcher->is_stopping) {
		if (probe(watcher))
			watch(watcher);
		int64_t pause = watcher->gateway->is_down ? RETRY_TIME_MAX : RETRY_TIME;
		(void)poll(&(struct pollfd){ .fd = watcher->stop_fd, .events = POLLIN }, 1,
			   (int)(pause / ESC_MILLISECOND));
	}
	return NULL;
}

int esc_watcher_start(struct esc_gateway *gateway, struct esc_etcd_feed *feed, int64_t offline,
		      struct esc_watcher **ret, struct esc_err *err) {
	uint64_t position = 0;
	int rc = esc_etcd_position(gateway, &position, err);
	if (rc != 0)
		return rc;
	esc_etcd_feed_jump(feed, esc_etcd_feed_newest(feed), position);
	struct esc_watcher *watcher = malloc(sizeof(*watcher));
	if (!watcher)
		return esc_fail_memory(err);
	*watcher = (struct esc_watcher){ .gateway = gateway,
					 .feed = feed,
					 .offline = offline,
					 .stop_fd = eventfd(0, EFD_CLOEXEC),
					 .confirmed = esc_clock_monotonic() };
	rc = watcher->stop_fd < 0 ? esc_fail_errno(err, "cannot make a descriptor")
				  : esc_thread_start(&watcher->thread, run, watcher, err);
	if (rc != 0) {
		esc_fd_close(&watcher->stop_fd);
		free(watcher);
		return rc;
	}
	*ret = watcher;
	return 0;
}

void esc_watcher_stop(struct esc_watcher *watcher) {
	if (!watcher)
		return;
	watcher->is_stopping = true;
	(void)eventfd_write(watcher->stop_fd, 1);
	pthread_join(watcher->thread, NULL);
	esc_fd_close(&watcher->stop_fd);
	free(watcher);
}
