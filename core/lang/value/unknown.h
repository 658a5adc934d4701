/* Unknown values. A value is unknown while it waits for a provider, in check mode, or after an
 * error. The rules of value.h on ownership and threads apply. */
#pragma once

#include "core/lang/value/value.h"

const struct esc_value *esc_make_unknown(const struct esc_value_builder *builder,
					 struct esc_unknown unknown);

/* The same unknown, with the keys of an object as its outline. */
const struct esc_value *esc_unknown_outline(struct esc_arena *arena,
					    const struct esc_value *unknown,
					    const struct esc_value *keys);

/* The kinds that any value is, or may turn out to be. */
unsigned esc_value_types(const struct esc_value *value);

/* What lies under a key or an index of an unknown, or NULL if its type rules that out. */
const struct esc_value *esc_unknown_member(struct esc_arena *arena, const struct esc_value *unknown,
					   struct esc_str key);
const struct esc_value *esc_unknown_item(struct esc_arena *arena, const struct esc_value *unknown,
					 size_t index);

struct esc_calls {
	const struct esc_call **items;
	size_t count;
};

/* Lists the pending and failed calls that keep a value, or any part of it, unknown. Once they are
 * answered, further calls may turn up. Returns 0 or -ENOMEM. */
int esc_value_pending_calls(const struct esc_value *value, struct esc_arena *arena,
			    struct esc_calls *ret);

/* For messages: "a string or a number". It lasts to the end of the statement. */
#define ESC_TYPES_NAME(types) (esc_types_name(types).text)

struct esc_types_name {
	char text[sizeof("null or a boolean or a number or a string or an array or an object")];
};

struct esc_types_name esc_types_name(unsigned types);
