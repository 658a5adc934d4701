/* Flattens a tree of values, for readers that take only one level of strings. */
#include "core/format/format.h"

struct leaves {
	struct esc_value_builder builder;
	struct esc_member *members;
	size_t count;
};

static struct esc_str key_of_child(struct esc_arena *arena, struct esc_str prefix,
				   const struct esc_value *container, size_t index) {
	ESC_BUF(key);
	esc_buf_add(&key, prefix);
	if (container->kind == ESC_ARRAY)
		esc_buf_printf(&key, "%zu", index);
	else
		esc_buf_add(&key, container->members[index].key);
	if (esc_value_is_container(esc_value_child(container, index)))
		esc_buf_putc(&key, '.');
	return esc_buf_to_arena(&key, arena);
}

static void collect(struct leaves *leaves, struct esc_str key, const struct esc_value *value) {
	struct esc_arena *arena = leaves->builder.arena;
	if (esc_value_is_container(value)) {
		for (size_t i = 0; i < value->count && !arena->exhausted; i++)
			collect(leaves, key_of_child(arena, key, value, i),
				esc_value_child(value, i));
	} else if (value->kind != ESC_NULL) {
		struct esc_str text =
			value->kind == ESC_UNKNOWN ? ESC_STR(ESC_UNKNOWN_TEXT) : value->text;
		const struct esc_value_builder builder = { .arena = arena,
							   .place = value->place,
							   .flags = value->flags & ESC_FOREIGN };
		struct esc_member member = { key, esc_make_string(&builder, text) };
		ESC_APPEND(arena, leaves->members, leaves->count, member);
	}
}

int esc_flatten(struct esc_arena *arena, const struct esc_value *value,
		const struct esc_value **ret, struct esc_err *err) {
	if (!esc_value_is_container(value))
		return esc_fail(err, -EINVAL, "the path must lead to an object or an array, not %s",
				esc_kind_name(value->kind));
	struct leaves leaves = { .builder = { .arena = arena } };
	collect(&leaves, ESC_STR(""), value);
	const struct esc_value *flat =
		esc_make_object(&leaves.builder, leaves.members, leaves.count);
	if (arena->exhausted)
		return esc_fail_memory(err);
	for (size_t i = 0; flat->count < leaves.count && i < leaves.count; i++)
		if (esc_value_member(flat, leaves.members[i].key) != leaves.members[i].value)
			return esc_fail(err, -EINVAL,
					"two values would have the key %s; rename one",
					ESC_QUOTE(leaves.members[i].key));
	*ret = flat;
	return 0;
}
