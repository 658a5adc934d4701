#include "client/cli/engine.h"

#include "core/store/embedded.h"

void esc_engine_read(const struct esc_node *node, struct esc_settings *settings,
		     struct esc_diagnostics *diagnostics) {
	(void)settings;
	esc_error(diagnostics, &node->place, "etcd is not supported");
}

int esc_engine_open(const struct esc_settings *settings, bool may_make, int64_t offline,
		    struct esc_store **ret, struct esc_err *err) {
	(void)offline;
	if (settings->kind == ESC_STORE_ETCD)
		return esc_fail(err, -ENOTSUP, "etcd is not supported");
	if (!may_make && !esc_embedded_exists(settings->store))
		return -ENOENT;
	return esc_embedded_open(settings->store, ret, err);
}
