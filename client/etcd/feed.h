/* This process's copy of the change feed. It owns its entries, and threads may share it.
 *
 * In etcd the feed is one key, which each announced commit rewrites; a position is that key's
 * version. Its value is the announced keys, each ended by a NUL, or nothing if there are too
 * many. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "client/etcd/gateway.h"

enum {
	ESC_ETCD_FEED_LENGTH = 1024
};

struct esc_etcd_feed {
	_Atomic uint64_t trusted; /* `newest` while it can be trusted, and otherwise 0 */

	pthread_mutex_t mutex;
	pthread_cond_t advanced;
	uint64_t newest, floor; /* every entry after `floor` is in the ring */
	struct esc_etcd_feed_entry {
		uint64_t position;
		struct esc_buf keys;
	} ring[ESC_ETCD_FEED_LENGTH];
	size_t next;
	int failure; /* why the copy cannot be trusted, or 0 */
	struct esc_err reason;
	int *listeners;
	size_t listener_count;
};

struct esc_etcd_span esc_etcd_feed_key(struct esc_wire wire);
struct esc_str esc_etcd_feed_entry(const struct esc_commit *commit, struct esc_arena *arena);

/* No write has revision 1, so it can stand for the feed of a new store. */
static inline uint64_t esc_etcd_feed_position(uint64_t version) {
	return version ? version : 1;
}

void esc_etcd_feed_init(struct esc_etcd_feed *feed);
void esc_etcd_feed_done(struct esc_etcd_feed *feed);
uint64_t esc_etcd_feed_newest(struct esc_etcd_feed *feed);
/* Adds the next entry. One that is not newer than the newest is ignored. */
void esc_etcd_feed_add(struct esc_etcd_feed *feed, uint64_t position, struct esc_str keys);
/* Moves to `position`, forwards or back, and forgets all entries. Does nothing unless the feed is
 * still at `from`. */
void esc_etcd_feed_jump(struct esc_etcd_feed *feed, uint64_t from, uint64_t position);
/* Waits a moment for the feed to reach a position. */
bool esc_etcd_feed_await(struct esc_etcd_feed *feed, uint64_t position);
/* Makes every read of the feed fail with `failure`, until this is called with 0. */
void esc_etcd_feed_set_failure(struct esc_etcd_feed *feed, int failure,
			       const struct esc_err *reason);

/* These implement the store's changes() and watch(). */
int esc_etcd_feed_read(struct esc_etcd_feed *feed, uint64_t since, struct esc_arena *arena,
		       struct esc_changed_keys *ret, struct esc_err *err);
int esc_etcd_feed_listen(struct esc_etcd_feed *feed, struct esc_err *err);

/* watcher.c: keeping the feed current. The gateway and the feed must outlive a watcher. */

struct esc_watcher;

/* Asks etcd for the position of the feed. */
int esc_etcd_position(struct esc_gateway *gateway, uint64_t *ret, struct esc_err *err);

/* Returns once the feed has reached this process's own commit, with or without the watch. */
void esc_etcd_feed_sync(struct esc_gateway *gateway, struct esc_etcd_feed *feed, uint64_t position);

/* Reads of the feed fail once etcd refuses a probe, or has been unreachable for `offline`. */
int esc_watcher_start(struct esc_gateway *gateway, struct esc_etcd_feed *feed, int64_t offline,
		      struct esc_watcher **ret, struct esc_err *err);
/* Accepts NULL. */
void esc_watcher_stop(struct esc_watcher *watcher);
