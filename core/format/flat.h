/* Flattens a tree of values, for readers that take only one level of strings. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

/* An object with a string for each scalar but null, under its keys and indexes joined by dots.
 * -EINVAL if the value is no object or array, or if two scalars would have one key. */
int esc_flatten(struct esc_arena *arena, const struct esc_value *value,
		const struct esc_value **ret, struct esc_err *err);
