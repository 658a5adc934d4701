#include "client/etcd/feed.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/base/thread.h"

#define WATCH_TIMEOUT (100 * ESC_MILLISECOND)

enum {
	ENTRY_BYTES_MAX = 16 * 1024
};

struct esc_etcd_span esc_etcd_feed_key(struct esc_wire wire) {
	return esc_wire_key(wire, ESC_ETCD_FEED, ESC_STR(""));
}

struct esc_str esc_etcd_feed_entry(const struct esc_commit *commit, struct esc_arena *arena) {
	ESC_BUF(keys);
	for (size_t i = 0; i < commit->write_count; i++) {
		if (commit->writes[i].announced) {
			esc_buf_add(&keys, commit->writes[i].key);
			esc_buf_putc(&keys, '\0');
		}
	}
	return keys.len > ENTRY_BYTES_MAX ? ESC_STR("") : esc_buf_to_arena(&keys, arena);
}

void esc_etcd_feed_init(struct esc_etcd_feed *feed) {
	pthread_mutex_init(&feed->mutex, NULL);
	pthread_cond_init(&feed->advanced, NULL);
}

void esc_etcd_feed_done(struct esc_etcd_feed *feed) {
	for (size_t i = 0; i < ESC_ETCD_FEED_LENGTH; i++)
		esc_buf_done(&feed->ring[i].keys);
	for (size_t i = 0; i < feed->listener_count; i++)
		close(feed->listeners[i]);
	free(feed->listeners);
}

/* Also drops the listeners that have closed their end, even if the message is empty. */
static void notify_listeners(struct esc_etcd_feed *feed, struct esc_str message) {
	for (size_t i = feed->listener_count; i--;) {
		if (send(feed->listeners[i], message.ptr, message.len, MSG_NOSIGNAL) < 0 &&
		    errno == EPIPE) {
			close(feed->listeners[i]);
			feed->listeners[i] = feed->listeners[--feed->listener_count];
		}
	}
}

static void publish(struct esc_etcd_feed *feed) {
	feed->trusted = feed->failure ? 0 : feed->newest;
	pthread_cond_broadcast(&feed->advanced);
	notify_listeners(feed, ESC_STR("!"));
}

static void jump(struct esc_etcd_feed *feed, uint64_t position) {
	for (size_t i = 0; i < ESC_ETCD_FEED_LENGTH; i++)
		feed->ring[i].position = 0;
	feed->newest = feed->floor = position;
	publish(feed);
}

uint64_t esc_etcd_feed_newest(struct esc_etcd_feed *feed) {
	ESC_LOCKED(&feed->mutex);
	return feed->newest;
}

void esc_etcd_feed_add(struct esc_etcd_feed *feed, uint64_t position, struct esc_str keys) {
	ESC_LOCKED(&feed->mutex);
	if (position <= feed->newest)
		return;
	struct esc_etcd_feed_entry *entry = &feed->ring[feed->next++ % ESC_ETCD_FEED_LENGTH];
	feed->floor = ESC_MAX(feed->floor, entry->position);
	entry->position = feed->newest = position;
	esc_buf_done(&entry->keys);
	esc_buf_add(&entry->keys, keys);
	if (!entry->keys.len)
		feed->floor = position;
	publish(feed);
}

void esc_etcd_feed_jump(struct esc_etcd_feed *feed, uint64_t from, uint64_t position) {
	ESC_LOCKED(&feed->mutex);
	if (feed->newest == from && position != from)
		jump(feed, position);
}

bool esc_etcd_feed_await(struct esc_etcd_feed *feed, uint64_t position) {
	ESC_LOCKED(&feed->mutex);
	int64_t deadline = esc_clock_monotonic() + WATCH_TIMEOUT;
	while (feed->newest < position && esc_wait_until(&feed->advanced, &feed->mutex, deadline))
		continue;
	return feed->newest >= position;
}

void esc_etcd_feed_set_failure(struct esc_etcd_feed *feed, int failure,
			       const struct esc_err *reason) {
	ESC_LOCKED(&feed->mutex);
	if (failure)
		feed->reason = *reason;
	if (failure != feed->failure) {
		feed->failure = failure;
		publish(feed);
	}
}

static void add_keys(struct esc_str keys, struct esc_map *seen, struct esc_arena *arena,
		     struct esc_changed_keys *changes) {
	while (keys.len) {
		struct esc_str key;
		(void)esc_str_cut(keys, '\0', &key, &keys);
		if (esc_map_get(seen, key))
			continue;
		arena->exhausted |= esc_map_put(seen, key, seen) < 0;
		ESC_APPEND(arena, changes->keys, changes->count, esc_arena_copy(arena, key));
	}
}

int esc_etcd_feed_read(struct esc_etcd_feed *feed, uint64_t since, struct esc_arena *arena,
		       struct esc_changed_keys *ret, struct esc_err *err) {
	ESC_LOCKED(&feed->mutex);
	if (feed->failure)
		return esc_fail(err, feed->failure, "%s", feed->reason.msg);
	*ret = (struct esc_changed_keys){ .position = feed->newest,
					  .everything =
						  since < feed->floor || since > feed->newest };
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	for (size_t i = 0; !ret->everything && i < ESC_ETCD_FEED_LENGTH; i++)
		if (feed->ring[i].position > since)
			add_keys(esc_buf_str(&feed->ring[i].keys), &seen, arena, ret);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_etcd_feed_listen(struct esc_etcd_feed *feed, struct esc_err *err) {
	ESC_LOCKED(&feed->mutex);
	notify_listeners(feed, ESC_STR(""));
	int ends[2], *longer = reallocarray(feed->listeners, feed->listener_count + 1, sizeof(int));
	if (!longer)
		return esc_fail_memory(err);
	feed->listeners = longer;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	feed->listeners[feed->listener_count++] = ends[0];
	return ends[1];
}
