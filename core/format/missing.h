/* Explains a path that leads to no value. */
#pragma once

#include "core/lang/value/path.h"

/* Returns -ENOENT, with a message that says where the path fails and suggests a similar key. `root`
 * may be NULL. The keys of a secret object are never suggested. */
int esc_fail_missing(const struct esc_value *root, struct esc_path path, struct esc_err *err);
/* The same for a path that a definition's own text lacks. */
int esc_fail_undefined(struct esc_arena *arena, struct esc_str definition, struct esc_path path,
		       struct esc_err *err);
