/* Merges a value, the top, over an inherited one, the base. Only objects combine, and null deletes
 * nothing. The base may be NULL. A result lives in the arena and shares parts with both values. The
 * functions are thread-safe. */
#pragma once

#include "core/lang/value/value.h"

const struct esc_value *esc_merge(struct esc_arena *arena, const struct esc_value *top,
				  const struct esc_value *base);
/* esc_merge() for an object whose members are already merged over their own bases. */
const struct esc_value *esc_merge_shallow(struct esc_arena *arena, const struct esc_value *top,
					  const struct esc_value *base);
/* Merges each layer over all those before it. NULL if there are none. */
const struct esc_value *esc_merge_layers(struct esc_arena *arena,
					 const struct esc_value *const *layers, size_t count);

/* The base of an object's member, given the base of the object. */
const struct esc_value *esc_member_base(struct esc_arena *arena, const struct esc_value *base,
					struct esc_str key);
