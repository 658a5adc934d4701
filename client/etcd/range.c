/* Reads one key, or a range of keys in pages. */
#include "client/etcd/gateway.h"

#include <inttypes.h>

enum {
	PAGE_ITEMS = 1024,
	PAGE_SHRINKAGE = 4, /* after a reply that was too large */
	SCANS_MAX = 3,      /* when compaction overtakes one */
};

static int fetch(struct esc_gateway *gateway, struct esc_lookup *lookup, size_t limit, json_t **ret,
		 struct esc_err *err) {
	ESC_ARENA(arena);
	if (!lookup->revision)
		lookup->revision = gateway->snapshot;
	lookup->call.path = "kv/range";
	lookup->call.body = esc_arena_printf(
		&arena, "{%s,\"limit\":%zu,\"revision\":\"%" PRIu64 "\",\"keys_only\":%s}",
		esc_wire_span(esc_gateway_wire(gateway, &arena), lookup->span), limit,
		lookup->revision, lookup->keys_only ? "true" : "false");
	int rc = esc_gateway_call(gateway, &lookup->call, &arena, ret, err);
	if (rc == 0 && !lookup->revision)
		lookup->revision = esc_wire_revision(*ret);
	return rc;
}

int esc_etcd_look_up(struct esc_gateway *gateway, struct esc_lookup *lookup,
		     struct esc_arena *arena, struct esc_item *ret, struct esc_err *err) {
	ESC_ETCD_JSON(reply);
	int rc = arena->exhausted ? esc_fail_memory(err) : fetch(gateway, lookup, 1, &reply, err);
	return rc != 0 ? rc
		       : esc_wire_item(json_array_get(json_object_get(reply, "kvs"), 0), arena, ret,
				       err);
}

/* Returns 1 if there is more, and moves the span past what was read. */
static int read_page(struct esc_gateway *gateway, struct esc_lookup *lookup, size_t limit,
		     struct esc_arena *arena, struct esc_items *items, struct esc_err *err) {
	ESC_ETCD_JSON(reply);
	lookup->call.deadline = esc_gateway_deadline(gateway);
	int rc = arena->exhausted ? esc_fail_memory(err)
				  : fetch(gateway, lookup, limit, &reply, err);
	const json_t *pairs = json_object_get(reply, "kvs");
	size_t hidden = strlen(gateway->address.prefix) + strlen(ESC_ETCD_ITEM);
	struct esc_str last = { 0 };
	for (size_t i = 0; rc == 0 && i < json_array_size(pairs); i++) {
		struct esc_item item = { 0 };
		rc = esc_wire_item(json_array_get(pairs, i), arena, &item, err);
		last = item.key;
		item.key = esc_str_from(last, ESC_MIN(hidden, last.len));
		ESC_APPEND(arena, items->items, items->count, item);
	}
	if (rc != 0 || !last.len || !json_is_true(json_object_get(reply, "more")))
		return rc;
	lookup->span.key = esc_wire_next(esc_gateway_wire(gateway, arena), last);
	return 1;
}

static int read_pages(struct esc_gateway *gateway, const struct esc_scan *scan,
		      struct esc_arena *arena, struct esc_items *ret, struct esc_err *err) {
	struct esc_wire wire = esc_gateway_wire(gateway, arena);
	struct esc_lookup lookup = { .span = esc_wire_prefix(wire, scan->prefix),
				     .keys_only = scan->keys_only };
	if (esc_str_cmp(scan->after, scan->prefix) > 0)
		lookup.span.key = esc_wire_key(wire, ESC_ETCD_ITEM, scan->after).key;
	lookup.span.key = esc_wire_next(wire, lookup.span.key);
	*ret = (struct esc_items){ 0 };
	size_t wanted = scan->limit ? scan->limit : SIZE_MAX;
	int rc = 1;
	for (size_t page = PAGE_ITEMS; rc > 0 && ret->count < wanted;) {
		page = ESC_MIN(page, wanted - ret->count);
		rc = read_page(gateway, &lookup, page, arena, ret, err);
		if (rc == -EFBIG && page > 1) {
			esc_err_clear(err);
			page = ESC_MAX(page / PAGE_SHRINKAGE, 1);
			rc = 1;
		}
	}
	return rc >= 0 && arena->exhausted ? esc_fail_memory(err) : ESC_MIN(rc, 0);
}

int esc_etcd_scan(struct esc_gateway *gateway, const struct esc_scan *scan, struct esc_arena *arena,
		  struct esc_items *ret, struct esc_err *err) {
	for (int count = 1;; count++) {
		int rc = read_pages(gateway, scan, arena, ret, err);
		if (rc != ESC_ETCD_COMPACTED || count == SCANS_MAX)
			return rc;
		esc_err_clear(err);
	}
}
