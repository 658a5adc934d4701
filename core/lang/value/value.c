#include "core/lang/value/value.h"

#include <stdlib.h>

enum {
	NODE_WEIGHT = 8 /* its punctuation when written; bounds the number of nodes as well */
};

static const struct esc_unknown anything = { .types = ESC_ANY_TYPE };

const struct esc_value esc_failed = {
	.kind = ESC_UNKNOWN, .flags = ESC_HOLDS_UNKNOWN, .weight = NODE_WEIGHT, .unknown = &anything
};
const struct esc_value esc_null = { .kind = ESC_NULL, .weight = NODE_WEIGHT, .text = { "", 0 } };
const struct esc_value esc_empty_object = { .kind = ESC_OBJECT, .depth = 1, .weight = NODE_WEIGHT };

static const struct esc_value *make(const struct esc_value_builder *builder,
				    struct esc_value contents) {
	struct esc_value *value = ESC_NEW(builder->arena, struct esc_value, 1);
	if (!value)
		return &esc_failed;
	*value = contents;
	value->place = builder->place;
	value->flags = (contents.flags & ESC_HOLDS) | builder->flags |
		       (builder->flags & ESC_SECRET ? ESC_HOLDS_SECRET : 0) |
		       (builder->flags & ESC_FINAL ? ESC_HOLDS_FINAL : 0) |
		       (builder->flags & ESC_FOREIGN ? ESC_HOLDS_FOREIGN : 0);
	return value;
}

static uint32_t add_weight(uint32_t weight, size_t more) {
	return (uint32_t)ESC_MIN((uint64_t)weight + more, UINT32_MAX);
}

static void include(struct esc_value *container, const struct esc_value *child, size_t key_len) {
	container->flags |= child->flags & ESC_HOLDS;
	container->depth = ESC_MAX(container->depth, ESC_MIN(child->depth + 1, UINT16_MAX));
	container->weight = add_weight(add_weight(container->weight, child->weight), key_len);
}

const struct esc_value *esc_make_scalar(const struct esc_value_builder *builder, enum esc_kind kind,
					struct esc_str text) {
	uint32_t weight = add_weight(NODE_WEIGHT, text.len);
	return make(builder, (struct esc_value){ .kind = kind, .weight = weight, .text = text });
}

const struct esc_value *esc_make_string(const struct esc_value_builder *builder,
					struct esc_str text) {
	return esc_make_scalar(builder, ESC_STRING, text);
}

const struct esc_value *esc_make_array(const struct esc_value_builder *builder,
				       const struct esc_value *const *items, size_t count) {
	if (count && !items)
		return &esc_failed;
	struct esc_value array = {
		.kind = ESC_ARRAY, .depth = 1, .weight = NODE_WEIGHT, .items = items, .count = count
	};
	for (size_t i = 0; i < count; i++)
		include(&array, items[i], 0);
	return make(builder, array);
}

const struct esc_value *esc_make_sorted_object(const struct esc_value_builder *builder,
					       const struct esc_member *members, size_t count,
					       const struct esc_value *rest) {
	if (count && !members)
		return &esc_failed;
	struct esc_value object = esc_empty_object;
	object.members = members;
	object.count = count;
	object.rest = rest;
	for (size_t i = 0; i < count; i++)
		include(&object, members[i].value, members[i].key.len);
	if (rest)
		object.flags |= rest->flags & ESC_HOLDS;
	return make(builder, object);
}

/* Equal keys are ordered by position, since qsort() need not be stable. */
static int compare_members(const void *left, const void *right) {
	const struct esc_member *a = *(const struct esc_member *const *)left;
	const struct esc_member *b = *(const struct esc_member *const *)right;
	int order = esc_str_cmp(a->key, b->key);
	return order ? order : (a > b) - (a < b);
}

const struct esc_value *esc_make_object(const struct esc_value_builder *builder,
					const struct esc_member *members, size_t count) {
	const void **order = ESC_NEW(builder->arena, const void *, count);
	struct esc_member *sorted = ESC_NEW(builder->arena, struct esc_member, count);
	if (!order || !sorted || (count && !members))
		return &esc_failed;
	for (size_t i = 0; i < count; i++)
		order[i] = &members[i];
	qsort(order, count, sizeof(*order), compare_members);

	size_t kept = 0;
	for (size_t i = 0; i < count; i++) {
		const struct esc_member *member = order[i];
		if (kept && esc_str_eq(sorted[kept - 1].key, member->key))
			kept--;
		sorted[kept++] = *member;
	}
	return esc_make_sorted_object(builder, sorted, kept, NULL);
}

const struct esc_value *esc_make_alias(const struct esc_value_builder *builder,
				       const struct esc_value *value) {
	return make(builder, *value);
}

/* A place in a source of the same name, with no text and no position. */
static const struct esc_place *copy_source_name(struct esc_arena *arena,
						const struct esc_place *place) {
	if (!place || !place->source)
		return NULL;
	struct esc_text *source = ESC_NEW(arena, struct esc_text, 1);
	struct esc_place *copy = ESC_NEW(arena, struct esc_place, 1);
	if (!source || !copy)
		return NULL;
	*source = (struct esc_text){ .name = esc_arena_copy(arena, place->source->name),
				     .text = ESC_STR("") };
	*copy = (struct esc_place){ .source = source };
	return copy;
}

const struct esc_value *esc_make_copy(const struct esc_value_builder *builder,
				      const struct esc_value *value) {
	struct esc_arena *arena = builder->arena;
	const struct esc_value_builder below = { .arena = arena,
						 .place = builder->place,
						 .flags = builder->flags |
							  (value->flags & ESC_SECRET) };
	struct esc_value_builder own = below;
	own.flags |= value->flags & ESC_SECRET_KEYS;
	if (value->flags & ESC_FOREIGN & ~builder->flags) {
		own.flags |= ESC_FOREIGN;
		own.place = copy_source_name(arena, value->place);
	}
	if (esc_value_is_scalar(value))
		return esc_make_scalar(&own, value->kind, esc_arena_copy(arena, value->text));
	if (value->kind == ESC_UNKNOWN)
		return esc_make_alias(&own, &esc_failed);

	if (value->kind == ESC_ARRAY) {
		const struct esc_value **items =
			ESC_NEW(arena, const struct esc_value *, value->count);
		for (size_t i = 0; items && i < value->count; i++)
			items[i] = esc_make_copy(&below, value->items[i]);
		return esc_make_array(&own, items, value->count);
	}
	struct esc_member *members = ESC_NEW(arena, struct esc_member, value->count);
	for (size_t i = 0; members && i < value->count; i++) {
		members[i].key = esc_arena_copy(arena, value->members[i].key);
		members[i].value = esc_make_copy(&below, value->members[i].value);
	}
	return esc_make_sorted_object(&own, members, value->count, NULL);
}

size_t esc_value_find(const struct esc_value *object, struct esc_str key) {
	for (size_t low = 0, high = object->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = esc_str_cmp(key, object->members[middle].key);
		if (order == 0)
			return middle;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return object->count;
}

const struct esc_value *esc_value_member(const struct esc_value *object, struct esc_str key) {
	if (!object || object->kind != ESC_OBJECT)
		return NULL;
	size_t at = esc_value_find(object, key);
	return at < object->count ? object->members[at].value : NULL;
}

int esc_value_compare(const struct esc_value *a, const struct esc_value *b) {
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a == b || a->kind == ESC_UNKNOWN)
		return 0;
	if (esc_value_is_scalar(a))
		return esc_str_cmp(a->text, b->text);
	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;

	int order = 0;
	for (size_t i = 0; !order && i < a->count; i++) {
		if (a->kind == ESC_OBJECT)
			order = esc_str_cmp(a->members[i].key, b->members[i].key);
		if (!order)
			order = esc_value_compare(esc_value_child(a, i), esc_value_child(b, i));
	}
	return order;
}

const char *esc_kind_name(enum esc_kind kind) {
	static const char *const names[] = {
		[ESC_NULL] = "null",
		[ESC_BOOL] = "a boolean",
		[ESC_NUMBER] = "a number",
		[ESC_STRING] = "a string",
		[ESC_ARRAY] = "an array",
		[ESC_OBJECT] = "an object",
		[ESC_UNKNOWN] = "an unknown value",
	};
	return names[kind];
}

static void write_size(struct esc_buf *key, size_t size) {
	uint32_t narrow = (uint32_t)size; /* no value is larger than ESC_EVAL_BYTES_MAX */
	esc_buf_add(key, (struct esc_str){ (const char *)&narrow, sizeof(narrow) });
}

static void write_bytes(struct esc_buf *key, struct esc_str bytes) {
	write_size(key, bytes.len);
	esc_buf_add(key, bytes);
}

void esc_value_write_key(struct esc_buf *key, const struct esc_value *value) {
	esc_buf_putc(key, (char)(value->kind * 2 + !!(value->flags & ESC_SECRET)));
	if (esc_value_is_scalar(value))
		write_bytes(key, value->text);
	if (!esc_value_is_container(value))
		return;
	write_size(key, value->count);
	for (size_t i = 0; i < value->count && !key->failed; i++) {
		if (value->kind == ESC_OBJECT)
			write_bytes(key, value->members[i].key);
		esc_value_write_key(key, esc_value_child(value, i));
	}
}
