#include "client/etcd/wire.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/encoding.h"

static struct esc_str join(struct esc_wire wire, struct esc_str head, struct esc_str tail) {
	ESC_BUF(both);
	esc_buf_add(&both, head);
	esc_buf_add(&both, tail);
	return esc_buf_to_arena(&both, wire.arena);
}

struct esc_etcd_span esc_wire_key(struct esc_wire wire, const char *space, struct esc_str key) {
	return (struct esc_etcd_span){ join(
		wire, esc_arena_printf(wire.arena, "%s%s", wire.prefix, space), key) };
}

struct esc_etcd_span esc_wire_prefix(struct esc_wire wire, struct esc_str prefix) {
	struct esc_str key = esc_wire_key(wire, ESC_ETCD_ITEM, prefix).key;
	return (struct esc_etcd_span){ key, join(wire, key, ESC_STR("\xff")) }; /* keys are text */
}

struct esc_str esc_wire_next(struct esc_wire wire, struct esc_str key) {
	return join(wire, key, ESC_STR("\0"));
}

const char *esc_wire_span(struct esc_wire wire, struct esc_etcd_span span) {
	const char *key = esc_base64_encode(wire.arena, span.key).ptr;
	if (!span.end.len)
		return esc_arena_printf(wire.arena, "\"key\":\"%s\"", key).ptr;
	return esc_arena_printf(wire.arena, "\"key\":\"%s\",\"range_end\":\"%s\"", key,
				esc_base64_encode(wire.arena, span.end).ptr)
		.ptr;
}

static struct esc_str compare(struct esc_wire wire, struct esc_etcd_span span, const char *result,
			      uint64_t revision) {
	return esc_arena_printf(
		wire.arena,
		"{%s,\"target\":\"MOD\",\"result\":\"%s\",\"mod_revision\":\"%" PRIu64 "\"}",
		esc_wire_span(wire, span), result, revision);
}

struct esc_str esc_wire_is_at(struct esc_wire wire, struct esc_etcd_span span, uint64_t version) {
	return compare(wire, span, "EQUAL", version);
}

struct esc_str esc_wire_is_untouched(struct esc_wire wire, struct esc_etcd_span span,
				     uint64_t revision) {
	return compare(wire, span, "LESS", revision + 1);
}

struct esc_str esc_wire_put(struct esc_wire wire, struct esc_etcd_span span, struct esc_str value) {
	return esc_arena_printf(wire.arena, "{\"request_put\":{%s,\"value\":\"%s\"}}",
				esc_wire_span(wire, span),
				esc_base64_encode(wire.arena, value).ptr);
}

struct esc_str esc_wire_remove(struct esc_wire wire, struct esc_etcd_span span) {
	return esc_arena_printf(wire.arena, "{\"request_delete_range\":{%s}}",
				esc_wire_span(wire, span));
}

struct esc_str esc_wire_get_version(struct esc_wire wire, struct esc_etcd_span span) {
	return esc_arena_printf(wire.arena, "{\"request_range\":{%s,\"keys_only\":true}}",
				esc_wire_span(wire, span));
}

void esc_wire_add(struct esc_wire wire, struct esc_wire_list *list, struct esc_str part) {
	ESC_APPEND(wire.arena, list->items, list->count, part);
}

static void write_list(struct esc_buf *text, const char *before, struct esc_wire_list list) {
	esc_buf_puts(text, before);
	for (size_t i = 0; i < list.count; i++) {
		esc_buf_puts(text, i ? "," : "");
		esc_buf_add(text, list.items[i]);
	}
}

struct esc_str esc_wire_txn(struct esc_wire wire, struct esc_wire_list comparisons,
			    struct esc_wire_list then, struct esc_wire_list otherwise) {
	ESC_BUF(text);
	write_list(&text, "{\"compare\":[", comparisons);
	write_list(&text, "],\"success\":[", then);
	write_list(&text, "],\"failure\":[", otherwise);
	esc_buf_puts(&text, "]}");
	return esc_buf_to_arena(&text, wire.arena);
}

uint64_t esc_wire_number(const json_t *object, const char *name) {
	const char *text = json_string_value(json_object_get(object, name));
	return text ? strtoull(text, NULL, 10) : 0;
}

uint64_t esc_wire_revision(const json_t *reply) {
	return esc_wire_number(json_object_get(reply, "header"), "revision");
}

uint64_t esc_wire_version_at(const json_t *reply, size_t index) {
	const json_t *range = json_object_get(
		json_array_get(json_object_get(reply, "responses"), index), "response_range");
	return esc_wire_number(json_array_get(json_object_get(range, "kvs"), 0), "mod_revision");
}

static bool decode(const json_t *text, struct esc_arena *arena, struct esc_str *ret) {
	*ret = ESC_STR("");
	if (!text)
		return true;
	if (!esc_base64_decode(
		    arena, (struct esc_str){ json_string_value(text), json_string_length(text) },
		    ret))
		return false;
	((char *)ret->ptr)[ret->len] = '\0';
	return true;
}

int esc_wire_item(const json_t *pair, struct esc_arena *arena, struct esc_item *ret,
		  struct esc_err *err) {
	*ret = (struct esc_item){ .version = esc_wire_number(pair, "mod_revision") };
	if (decode(json_object_get(pair, "key"), arena, &ret->key) &&
	    decode(json_object_get(pair, "value"), arena, &ret->value))
		return 0;
	return arena->exhausted
		       ? esc_fail_memory(err)
		       : esc_fail(err, -EPROTO, "etcd sent a key or a value that is not base64");
}
