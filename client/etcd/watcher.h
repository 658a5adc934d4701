/* A thread that keeps the feed current with a watch. A watch that has died can be silent for ever,
 * so it also asks for the feed's position now and then. That is how an outage is noticed. */
#pragma once

#include "client/etcd/feed.h"
#include "client/etcd/gateway.h"

struct esc_watcher;

/* Asks etcd for the position of the feed. */
int esc_etcd_position(struct esc_gateway *gateway, uint64_t *ret, struct esc_err *err);

/* Returns once the feed has reached this process's own commit, with or without the watch. */
void esc_etcd_reach(struct esc_gateway *gateway, struct esc_etcd_feed *feed, uint64_t position);

/* The feed fails once etcd refuses, or has been away for `offline`. */
int esc_watcher_start(struct esc_gateway *gateway, struct esc_etcd_feed *feed, int64_t offline,
		      struct esc_watcher **ret, struct esc_err *err);
/* Accepts NULL. */
void esc_watcher_stop(struct esc_watcher *watcher);
