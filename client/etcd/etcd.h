/* A store in etcd, which any number of hosts may share.
 *
 * Until `watch` is first called it runs no thread, and asks etcd for changes itself. Either way it
 * learns of others' commits a moment after they return, and of its own at once. */
#pragma once

#include "client/etcd/settings.h"
#include "core/store/store.h"

/* Makes no call. The settings' strings and the network must outlive the store. While etcd has been
 * away for less than `offline`, a store that is watched says that nothing has changed. */
int esc_etcd_open(const char *address, const struct esc_etcd_settings *settings,
		  const struct esc_network *network, int64_t offline, struct esc_store **ret,
		  struct esc_err *err);
