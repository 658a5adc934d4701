/* A thread that keeps the feed current with an etcd watch. A dead watch can stay silent for ever,
 * so the thread also probes the feed's position now and then, which is how it notices an outage.
 * The gateway and the feed must outlive the watcher. */
#pragma once

#include "client/etcd/feed.h"
#include "client/etcd/gateway.h"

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
