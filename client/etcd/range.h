/* Reading keys. Every read is linearizable: it shows each commit that has returned. */
#pragma once

#include "client/etcd/gateway.h"

struct esc_lookup {
	struct esc_etcd_span span;
	uint64_t revision; /* 0 for the newest; then it is set to that */
	bool keys_only;
	struct esc_etcd_call call; /* only its deadline and manner */
};

/* Reads one key. `arena` is the one that the span was built in. */
int esc_etcd_look_up(struct esc_gateway *gateway, struct esc_lookup *lookup,
		     struct esc_arena *arena, struct esc_item *ret, struct esc_err *err);
/* All that it returns is of one revision, however many pages that takes. */
int esc_etcd_scan(struct esc_gateway *gateway, const struct esc_scan *scan, struct esc_arena *arena,
		  struct esc_items *ret, struct esc_err *err);
