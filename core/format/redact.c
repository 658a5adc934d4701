#include "core/format/redact.h"

const struct esc_value *esc_value_at(struct esc_arena *arena, const struct esc_value *root,
				     struct esc_path path) {
	bool secret = false;
	const struct esc_value *value = esc_path_lookup(root, path, &secret);
	if (!value || !secret)
		return value;
	return esc_make_alias(ESC_BUILDER(arena, .place = value->place, .flags = ESC_SECRET),
			      value);
}

static const struct esc_value *counterpart(const struct esc_value *container, size_t index,
					   const struct esc_value *other) {
	if (!other || other->kind != container->kind)
		return NULL;
	if (other->kind == ESC_OBJECT)
		return esc_value_member(other, container->members[index].key);
	return index < other->count ? other->items[index] : NULL;
}

/* Whether `from` has a secret member that `value` does not have alike. */
static bool lacks_a_secret(const struct esc_value *value, const struct esc_value *from) {
	for (size_t i = 0; from->kind == ESC_OBJECT && i < from->count; i++) {
		const struct esc_value *member = from->members[i].value,
				       *same = counterpart(from, i, value);
		if (member->flags & ESC_SECRET && (!same || esc_value_compare(member, same) != 0))
			return true;
	}
	return false;
}

struct redaction {
	struct esc_arena *arena;
	struct esc_str if_changed; /* stands for a secret that differs from its counterpart */
	bool keeps_unknowns;
};

/* `other` is what the value is compared with, or NULL. */
static const struct esc_value *redact(const struct redaction *how, const struct esc_value *value,
				      const struct esc_value *other) {
	struct esc_arena *arena = how->arena;
	struct esc_str if_changed = how->if_changed;
	unsigned flags = value ? value->flags | (other ? other->flags : 0) : 0;
	if (!(flags & ESC_HOLDS_SECRET) || arena->exhausted ||
	    (how->keeps_unknowns && value->kind == ESC_UNKNOWN))
		return value;
	struct esc_value_builder builder = { .arena = arena, .place = value->place };
	bool changed = flags & ESC_SECRET && other && esc_value_compare(value, other) != 0;
	if (value->flags & ESC_SECRET || (flags & ESC_SECRET && !changed)) {
		builder.flags = ESC_SECRET | (value->flags & ESC_FOREIGN);
		return esc_make_string(&builder, changed ? if_changed : ESC_STR(ESC_SECRET_TEXT));
	}
	if (!esc_value_is_container(value))
		return value;

	if (value->kind == ESC_ARRAY) {
		const struct esc_value **items =
			ESC_NEW(arena, const struct esc_value *, value->count);
		for (size_t i = 0; items && i < value->count; i++)
			items[i] = redact(how, value->items[i], counterpart(value, i, other));
		return esc_make_array(&builder, items, value->count);
	}
	struct esc_member *members = ESC_NEW(arena, struct esc_member, value->count);
	/* One member stands for all of those whose keys may be secret. */
	const struct esc_value *hidden =
		value->flags & ESC_SECRET_KEYS
			? esc_make_string(
				  ESC_BUILDER(arena, .place = value->place, .flags = ESC_SECRET),
				  other && (lacks_a_secret(other, value) ||
					    lacks_a_secret(value, other))
					  ? if_changed
					  : ESC_STR(ESC_SECRET_TEXT))
			: NULL;
	for (size_t i = 0; members && i < value->count; i++) {
		members[i] = value->members[i];
		if (hidden && members[i].value->flags & ESC_SECRET)
			members[i] = (struct esc_member){ ESC_STR(ESC_SECRET_TEXT), hidden };
		else
			members[i].value =
				redact(how, members[i].value, counterpart(value, i, other));
	}
	return esc_make_object(&builder, members, value->count);
}

const struct esc_value *esc_redact(struct esc_arena *arena, const struct esc_value *value) {
	return redact(&(struct redaction){ .arena = arena }, value, NULL);
}

const struct esc_value *esc_redact_known(struct esc_arena *arena, const struct esc_value *value) {
	return redact(&(struct redaction){ .arena = arena, .keeps_unknowns = true }, value, NULL);
}

void esc_redact_pair(struct esc_arena *arena, const struct esc_value **old,
		     const struct esc_value **new) {
	const struct esc_value *before = *old;
	struct redaction how = { .arena = arena, .if_changed = ESC_STR(ESC_SECRET_TEXT) };
	*old = redact(&how, before, *new);
	how.if_changed = ESC_STR(ESC_CHANGED_TEXT);
	*new = redact(&how, *new, before);
}
