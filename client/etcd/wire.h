/* What is kept under which of etcd's keys, and how its JSON gateway encodes keys and numbers.
 *
 *   /PREFIX/:item/KEY    an item of the store; its version is etcd's mod_revision
 *   /PREFIX/:feed        the keys that the last announced commit announced (feed.h)
 *   /PREFIX/:receipt/N   a commit marker: the nonce of the last attempt to use it (commit.h)
 *   /PREFIX/:removal     rewritten by every commit that removes something (guards.c) */
#pragma once

#include <jansson.h>

#include "core/base/buf.h"
#include "core/store/store.h"

#define ESC_ETCD_ITEM ":item/"
#define ESC_ETCD_FEED ":feed"
#define ESC_ETCD_MARKER ":receipt/"
#define ESC_ETCD_REMOVAL ":removal"

#define ESC_ETCD_JSON(name) ESC_AUTO(json_decrefp) json_t *(name) = NULL

/* Builds parts of requests in an arena, for one thread. It fails only by exhausting the arena. */
struct esc_wire {
	const char *prefix;
	struct esc_arena *arena;
};

/* Parts of a request, each some JSON. */
struct esc_wire_list {
	struct esc_str *items;
	size_t count;
};

/* One key or, with an `end`, the range up to but without it. Both include the store's prefix. */
struct esc_etcd_span {
	struct esc_str key, end;
};

struct esc_etcd_span esc_wire_key(struct esc_wire wire, const char *space, struct esc_str key);
/* The items whose keys start with the prefix. */
struct esc_etcd_span esc_wire_prefix(struct esc_wire wire, struct esc_str prefix);
/* The first key that sorts after this one. */
struct esc_str esc_wire_next(struct esc_wire wire, struct esc_str key);

/* The JSON members "key" and "range_end" for a span. */
const char *esc_wire_span(struct esc_wire wire, struct esc_etcd_span span);
/* Comparisons: that a key is at a version, and that no key was written after a revision. */
struct esc_str esc_wire_is_at(struct esc_wire wire, struct esc_etcd_span span, uint64_t version);
struct esc_str esc_wire_is_untouched(struct esc_wire wire, struct esc_etcd_span span,
				     uint64_t revision);
/* Operations. */
struct esc_str esc_wire_put(struct esc_wire wire, struct esc_etcd_span span, struct esc_str value);
struct esc_str esc_wire_remove(struct esc_wire wire, struct esc_etcd_span span);
struct esc_str esc_wire_get_version(struct esc_wire wire, struct esc_etcd_span span);
void esc_wire_add(struct esc_wire wire, struct esc_wire_list *list, struct esc_str part);
struct esc_str esc_wire_txn(struct esc_wire wire, struct esc_wire_list comparisons,
			    struct esc_wire_list then, struct esc_wire_list otherwise);

/* Reads a 64-bit number, which the gateway writes as a string and leaves out if it is 0. */
uint64_t esc_wire_number(const json_t *object, const char *name);
/* The cluster's revision in a reply's header, or 0. */
uint64_t esc_wire_revision(const json_t *reply);
/* The version that the operation at this index of a transaction's reply got. */
uint64_t esc_wire_version_at(const json_t *reply, size_t index);
/* Decodes a key-value pair; the key keeps the store's prefix. NULL gives an absent item. */
int esc_wire_item(const json_t *pair, struct esc_arena *arena, struct esc_item *ret,
		  struct esc_err *err);
