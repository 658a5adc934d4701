/* A store in etcd, which any number of hosts may share. core/store/store.h gives the rules for
 * ownership and threads.
 *
 * Until watch() is first called the store runs no thread, and polls etcd for changes. Either way it
 * learns of others' commits a moment after they return, and of its own at once. */
#pragma once

#include "client/etcd/settings.h"
#include "core/store/store.h"

/* Sends no request. The settings' strings and the network must outlive the store. During an outage
 * shorter than `offline`, a watched store reports that nothing has changed. */
int esc_etcd_open(const char *address, const struct esc_etcd_settings *settings,
		  const struct esc_network *network, int64_t offline, struct esc_store **ret,
		  struct esc_err *err);
