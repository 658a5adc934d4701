#include "core/lang/value/unknown.h"

#include <errno.h>

#include "core/base/map.h"
#include "core/lang/value/compiled_schema.h"

const struct esc_value *esc_make_unknown(const struct esc_value_builder *builder,
					 struct esc_unknown unknown) {
	struct esc_unknown *kept = ESC_NEW(builder->arena, struct esc_unknown, 1);
	if (!kept)
		return &esc_failed;
	*kept = unknown;
	struct esc_value value = esc_failed;
	value.unknown = kept;
	if (unknown.call || (unknown.cause && unknown.cause->flags & ESC_HOLDS_CALL))
		value.flags |= ESC_HOLDS_CALL;
	return esc_make_alias(builder, &value);
}

unsigned esc_value_types(const struct esc_value *value) {
	return value->kind == ESC_UNKNOWN ? value->unknown->types : ESC_TYPE(value->kind);
}

static const struct esc_value *part_of(struct esc_arena *arena, const struct esc_value *whole,
				       enum esc_kind kind, const struct esc_schema *schema) {
	unsigned types = esc_schema_types(schema);
	if (!(whole->unknown->types & ESC_TYPE(kind)) || !types)
		return NULL;
	const struct esc_value_builder builder = { .arena = arena,
						   .place = whole->place,
						   .flags = whole->flags & ESC_HOLDS_FINAL };
	return esc_make_unknown(
		&builder, (struct esc_unknown){ .types = types, .schema = schema, .cause = whole });
}

const struct esc_value *esc_unknown_member(struct esc_arena *arena, const struct esc_value *unknown,
					   struct esc_str key) {
	return part_of(arena, unknown, ESC_OBJECT,
		       esc_schema_member(unknown->unknown->schema, key));
}

const struct esc_value *esc_unknown_item(struct esc_arena *arena, const struct esc_value *unknown,
					 size_t index) {
	return part_of(arena, unknown, ESC_ARRAY, esc_schema_item(unknown->unknown->schema, index));
}

const struct esc_value *esc_unknown_outline(struct esc_arena *arena,
					    const struct esc_value *unknown,
					    const struct esc_value *keys) {
	const struct esc_value_builder builder = { .arena = arena, .place = unknown->place };
	struct esc_member *members = ESC_NEW(arena, struct esc_member, keys->count);
	for (size_t i = 0; members && i < keys->count; i++) {
		members[i].key = keys->members[i].key;
		members[i].value = esc_unknown_member(arena, unknown, members[i].key);
		if (!members[i].value)
			return unknown;
	}
	struct esc_unknown outlined = *unknown->unknown;
	outlined.outline = esc_make_sorted_object(&builder, members, keys->count, NULL);
	return esc_make_unknown(&builder, outlined);
}

/* Causes form chains of any length and share their parts, so the search uses a queue and a set. */
struct search {
	struct esc_arena scratch;
	struct esc_map seen;
	const struct esc_value **queue;
	size_t count;
};

static void search_done(struct search *search) {
	esc_map_done(&search->seen);
	esc_arena_done(&search->scratch);
}

static bool is_new(struct search *search, const void *address) {
	struct esc_str key = { (const char *)&address, sizeof(address) };
	if (esc_map_get(&search->seen, key))
		return false;
	if (esc_map_put(&search->seen, esc_arena_copy(&search->scratch, key), search) < 0)
		search->scratch.exhausted = true;
	return !search->scratch.exhausted;
}

static void enqueue(struct search *search, const struct esc_value *value) {
	if (value && value->flags & ESC_HOLDS_CALL && is_new(search, value))
		ESC_APPEND(&search->scratch, search->queue, search->count, value);
}

int esc_value_pending_calls(const struct esc_value *value, struct esc_arena *arena,
			    struct esc_calls *ret) {
	ESC_AUTO(search_done) struct search search = { 0 };
	struct esc_calls calls = { 0 };
	enqueue(&search, value);
	for (size_t next = 0; next < search.count; next++) {
		value = search.queue[next];
		if (value->kind != ESC_UNKNOWN) {
			for (size_t i = 0; i < value->count; i++)
				enqueue(&search, esc_value_child(value, i));
			enqueue(&search, value->rest);
			continue;
		}
		const struct esc_call *call = value->unknown->call;
		if (call && is_new(&search, call))
			ESC_APPEND(arena, calls.items, calls.count, call);
		enqueue(&search, value->unknown->cause);
	}
	if (search.scratch.exhausted || arena->exhausted)
		return -ENOMEM;
	*ret = calls;
	return 0;
}

struct esc_types_name esc_types_name(unsigned types) {
	struct esc_types_name name = { "nothing" };
	char *end = name.text;
	for (enum esc_kind kind = ESC_NULL; kind < ESC_UNKNOWN; kind++)
		if (types & ESC_TYPE(kind))
			end = stpcpy(end == name.text ? end : stpcpy(end, " or "),
				     esc_kind_name(kind));
	return name;
}
