/* "Top over base". Only objects combine, and null deletes nothing. A NULL base is an absent one. */
#pragma once

#include "core/lang/value/value.h"

const struct esc_value *esc_merge(struct esc_arena *arena, const struct esc_value *top,
				  const struct esc_value *base);
/* For an object whose members have each been merged over their own base already. */
const struct esc_value *esc_merge_shallow(struct esc_arena *arena, const struct esc_value *top,
					  const struct esc_value *base);
/* Each layer over all those before it. NULL if there are none. */
const struct esc_value *esc_merge_layers(struct esc_arena *arena,
					 const struct esc_value *const *layers, size_t count);

/* The base of an object's member, given the base of the object. */
const struct esc_value *esc_member_base(struct esc_arena *arena, const struct esc_value *base,
					struct esc_str key);
