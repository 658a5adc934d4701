#include "client/config/open_store.h"

#include "client/etcd/etcd.h"
#include "core/store/sqlite.h"

int esc_open_store(const struct esc_settings *settings, bool may_make, int64_t offline,
		   struct esc_store **ret, struct esc_err *err) {
	static const struct esc_etcd_settings defaults;
	if (settings->kind == ESC_STORE_ETCD)
		return esc_etcd_open(settings->store, settings->etcd ? settings->etcd : &defaults,
				     &settings->providers->network, offline, ret, err);
	if (!may_make && !esc_sqlite_exists(settings->store))
		return -ENOENT;
	return esc_sqlite_open(settings->store, ret, err);
}
