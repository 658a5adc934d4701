#include "core/lang/value/merge.h"

#include "core/lang/value/unknown.h"

const struct esc_value *esc_member_base(struct esc_arena *arena, const struct esc_value *base,
					struct esc_str key) {
	if (base && base->kind == ESC_UNKNOWN)
		return esc_unknown_member(arena, base, key);
	if (!base || base->kind != ESC_OBJECT)
		return NULL;
	const struct esc_value *member = esc_value_member(base, key);
	return member ? member : esc_member_base(arena, base->rest, key);
}

/* Takes from the base a member that the top lacks. A member of a secret base is marked secret
 * itself, since the merged object may not be. */
static struct esc_member inherit(struct esc_value_builder *builder, const struct esc_value *base,
				 size_t index) {
	struct esc_member member = base->members[index];
	const struct esc_value *value = member.value;
	if (base->flags & ESC_SECRET && !(value->flags & ESC_SECRET))
		member.value = esc_make_alias(ESC_BUILDER(builder->arena, .place = value->place,
							  .flags = value->flags | ESC_SECRET),
					      value);
	if (base->flags & ESC_HIDES_KEYS && member.value->flags & ESC_SECRET)
		builder->flags |= ESC_SECRET_KEYS;
	return member;
}

static const struct esc_value *combine(struct esc_value_builder *builder,
				       const struct esc_value *top, const struct esc_value *base,
				       bool deep) {
	struct esc_arena *arena = builder->arena;
	const struct esc_value *rest = base->kind == ESC_UNKNOWN ? base : base->rest;
	size_t inherited = base->kind == ESC_UNKNOWN ? 0 : base->count;
	struct esc_member *members = ESC_NEW(arena, struct esc_member, top->count + inherited);
	if (!members)
		return &esc_failed;

	size_t count = 0, next = 0;
	for (size_t i = 0; i < top->count; i++) {
		struct esc_member own = top->members[i];
		int order = 1;
		while (next < inherited &&
		       (order = esc_str_cmp(base->members[next].key, own.key)) < 0)
			members[count++] = inherit(builder, base, next++);
		const struct esc_value *below = order == 0 ? base->members[next++].value : NULL;
		if (deep && !esc_value_is_scalar(own.value))
			own.value =
				esc_merge(arena, own.value,
					  below ? below : esc_member_base(arena, rest, own.key));
		members[count++] = own;
	}
	while (next < inherited)
		members[count++] = inherit(builder, base, next++);
	return esc_make_sorted_object(builder, members, count, rest);
}

static bool awaits_keys(const struct esc_value *value) {
	const struct esc_value *unknown = value->kind == ESC_OBJECT ? value->rest : value;
	return unknown && unknown->kind == ESC_UNKNOWN && unknown->flags & ESC_HOLDS_CALL;
}

static const struct esc_value *merge(struct esc_arena *arena, const struct esc_value *top,
				     const struct esc_value *base, bool deep) {
	if (!base || top == base || top->flags & ESC_SEALED || arena->exhausted)
		return top;

	struct esc_value_builder builder = { .arena = arena,
					     .place = top->place,
					     .flags = top->flags & (ESC_HIDES_KEYS | ESC_FINAL) };
	if (awaits_keys(top) && base->flags & ESC_HOLDS_FINAL) {
		/* The top's keys are not known yet, and they decide which final values are
		 * inherited, and so what importers can override. */
		builder.flags |= ESC_HOLDS_FINAL;
		return esc_make_unknown(
			&builder, (struct esc_unknown){ .types = ESC_ANY_TYPE, .cause = top });
	}
	if (top->kind == ESC_UNKNOWN && top->unknown->outline) { /* the base may add keys */
		struct esc_unknown open_ended = *top->unknown;
		open_ended.outline = NULL;
		builder.flags = top->flags;
		return esc_make_unknown(&builder, open_ended);
	}
	/* If the top already lies over an unknown, that hides the base: it may turn out to be no
	 * object. */
	if (top->kind != ESC_OBJECT || top->rest)
		return top;
	if (!(esc_value_types(base) & ESC_TYPE(ESC_OBJECT))) {
		builder.flags |= ESC_SEALED;
		return esc_make_alias(&builder, top);
	}
	builder.flags |= base->flags & ESC_SEALED;
	return combine(&builder, top, base, deep);
}

const struct esc_value *esc_merge(struct esc_arena *arena, const struct esc_value *top,
				  const struct esc_value *base) {
	return merge(arena, top, base, true);
}

const struct esc_value *esc_merge_shallow(struct esc_arena *arena, const struct esc_value *top,
					  const struct esc_value *base) {
	return merge(arena, top, base, false);
}

/* ESC_SEALED makes merging associative. Merging by halves copies a key only log(count) times. */
const struct esc_value *esc_merge_layers(struct esc_arena *arena,
					 const struct esc_value *const *layers, size_t count) {
	if (count <= 1)
		return count ? layers[0] : NULL;
	size_t half = count / 2;
	const struct esc_value *base = esc_merge_layers(arena, layers, half);
	return esc_merge(arena, esc_merge_layers(arena, layers + half, count - half), base);
}
