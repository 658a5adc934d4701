#include "core/lang/value/previous.h"

#define PREVIOUS "previous"

static const struct esc_value missing = { .kind = ESC_NULL,
					  .flags = ESC_LACKS_PREVIOUS,
					  .text = { "", 0 } };

const struct esc_value *esc_mark_previous(struct esc_arena *arena, const struct esc_value *opened) {
	const struct esc_value *previous = esc_value_member(opened, ESC_STR(PREVIOUS));
	if (opened->kind != ESC_OBJECT || (previous && previous->kind != ESC_NULL))
		return opened;
	return esc_make_alias(
		&(struct esc_value_builder){ .arena = arena,
					     .place = opened->place,
					     .flags = opened->flags | ESC_LACKS_PREVIOUS },
		opened);
}

const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step) {
	if (!(value->flags & ESC_LACKS_PREVIOUS))
		return NULL;
	return value->kind == ESC_NULL || (step.key.ptr && esc_str_is(step.key, PREVIOUS))
		       ? &missing
		       : NULL;
}
