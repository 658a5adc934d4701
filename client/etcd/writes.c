/* Turns a commit's writes into the operations of one transaction. */
#include "client/etcd/commit.h"

#include <stdlib.h>

#include "client/etcd/feed.h"
#include "core/base/map.h"

/* Two levels of these hold 65,536 operations: far more than 1.5 MiB. */
enum {
	NESTED_MAX = (ESC_ETCD_OPERATIONS_MAX - ESC_ETCD_OUTER_MAX) / 2
};

/* The writes are visited last first, so that those which are overwritten can be dropped. */
struct write_plan {
	struct esc_wire wire;
	struct esc_map keys;           /* of the later writes to one key */
	struct esc_wire_list prefixes; /* that are removed later */
	struct esc_wire_list puts;     /* the whole keys that are put later */
	struct esc_wire_list operations;
};

static bool has_prefix(struct esc_str key, struct esc_str prefix) {
	return key.len >= prefix.len && esc_str_eq(esc_str_slice(key, 0, prefix.len), prefix);
}

static bool is_overwritten(const struct write_plan *write_plan, struct esc_str key) {
	for (size_t i = 0; i < write_plan->prefixes.count; i++)
		if (has_prefix(key, write_plan->prefixes.items[i]))
			return true;
	return esc_map_get(&write_plan->keys, key);
}

static void remove_span(struct write_plan *write_plan, struct esc_etcd_span span) {
	if (esc_str_cmp(span.key, span.end) < 0)
		esc_wire_add(write_plan->wire, &write_plan->operations,
			     esc_wire_remove(write_plan->wire, span));
}

/* Removes what lies between the keys that are put later. */
static void remove_prefix(struct write_plan *write_plan, struct esc_str prefix) {
	const struct esc_etcd_span whole = esc_wire_prefix(write_plan->wire, prefix);
	struct esc_str from = whole.key;
	if (write_plan->puts.count)
		qsort(write_plan->puts.items, write_plan->puts.count, sizeof(from), esc_str_order);
	for (size_t i = 0; i < write_plan->puts.count; i++) {
		struct esc_str spared = write_plan->puts.items[i];
		if (has_prefix(spared, whole.key)) {
			remove_span(write_plan, (struct esc_etcd_span){ from, spared });
			from = esc_wire_next(write_plan->wire, spared);
		}
	}
	remove_span(write_plan, (struct esc_etcd_span){ from, whole.end });
	esc_wire_add(write_plan->wire, &write_plan->prefixes, prefix);
}

static void write_key(struct write_plan *write_plan, const struct esc_write *write) {
	struct esc_wire wire = write_plan->wire;
	if (is_overwritten(write_plan, write->key))
		return;
	wire.arena->exhausted |= esc_map_put(&write_plan->keys, write->key, write_plan) < 0;
	struct esc_etcd_span span = esc_wire_key(wire, ESC_ETCD_ITEM, write->key);
	if (write->kind == ESC_PUT)
		esc_wire_add(wire, &write_plan->puts, span.key);
	esc_wire_add(wire, &write_plan->operations,
		     write->kind == ESC_PUT ? esc_wire_put(wire, span, write->value)
					    : esc_wire_remove(wire, span));
}

struct esc_wire_list esc_etcd_operations(struct esc_wire wire, const struct esc_commit *commit) {
	struct write_plan write_plan = { .wire = wire };
	bool removes = false;
	for (size_t i = commit->write_count; i--;) {
		const struct esc_write *write = &commit->writes[i];
		removes |= write->kind != ESC_PUT;
		if (write->kind == ESC_REMOVE_PREFIX)
			remove_prefix(&write_plan, write->key);
		else
			write_key(&write_plan, write);
	}
	esc_map_done(&write_plan.keys);
	if (removes)
		esc_wire_add(wire, &write_plan.operations,
			     esc_wire_put(wire, esc_wire_key(wire, ESC_ETCD_REMOVAL, ESC_STR("")),
					  ESC_STR("")));
	if (esc_commit_announces(commit))
		esc_wire_add(wire, &write_plan.operations,
			     esc_wire_put(wire, esc_etcd_feed_key(wire),
					  esc_etcd_feed_entry(commit, wire.arena)));
	return write_plan.operations;
}

struct esc_wire_list esc_etcd_nest(struct esc_wire wire, struct esc_wire_list operations) {
	const struct esc_wire_list none = { 0 };
	while (operations.count > ESC_ETCD_OUTER_MAX) {
		struct esc_wire_list outer = { 0 };
		for (size_t at = 0; at < operations.count; at += NESTED_MAX) {
			struct esc_wire_list some = { operations.items + at,
						      ESC_MIN(operations.count - at, NESTED_MAX) };
			esc_wire_add(wire, &outer,
				     esc_arena_printf(wire.arena, "{\"request_txn\":%s}",
						      esc_wire_txn(wire, none, some, none).ptr));
		}
		operations = outer;
	}
	return operations;
}
