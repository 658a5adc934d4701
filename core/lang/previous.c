#include "core/lang/previous.h"

#define PREVIOUS "previous"

/* Aliases keep these two addresses, which tell the values from any other null or empty object. */
static const char missing_text[1];
static const struct esc_member no_members[1];

static const struct esc_value missing = { ESC_NULL, .text = { missing_text, 0 } };

const struct esc_value *esc_with_previous(struct esc_arena *arena, const struct esc_value *opened) {
	if (opened->kind != ESC_OBJECT)
		return opened;
	const struct esc_maker maker = { arena, opened->place, opened->flags };
	if (!opened->count)
		return esc_make_sorted_object(&maker, no_members, 0, NULL);
	const struct esc_value *previous = esc_value_member(opened, ESC_STR(PREVIOUS));
	if (!esc_value_member(opened, ESC_STR("current")) ||
	    (previous && previous->kind != ESC_NULL))
		return opened;
	struct esc_member *members = ESC_NEW(arena, struct esc_member, opened->count + 1);
	if (!members)
		return &esc_failed;
	memcpy(members, opened->members, opened->count * sizeof(*members));
	members[opened->count] =
		(struct esc_member){ ESC_STR(PREVIOUS),
				     esc_make_alias(&(struct esc_maker){ arena, opened->place },
						    &missing) };
	return esc_make_object(&maker, members, opened->count + 1);
}

const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step) {
	if (value->kind == ESC_NULL)
		return value->text.ptr == missing_text ? &missing : NULL;
	bool has_no_state = value->kind == ESC_OBJECT && value->members == no_members;
	return has_no_state && step.key.ptr && esc_str_is(step.key, PREVIOUS) ? &missing : NULL;
}
