/* Shows what a definition has at a path, or explains why a path leads nowhere. Results live in the
 * caller's arena. The functions are thread-safe. */
#pragma once

#include "core/lang/value/path.h"

/* The YAML at a path, moved to the left margin and with a final newline, or nothing. For the empty
 * path, the whole text as it is. It is UTF-8 whatever the definition is. Check the arena. */
struct esc_str esc_definition_at(struct esc_arena *arena, struct esc_str definition,
				 struct esc_path path);

/* Returns -ENOENT, with a message that says where the path fails and suggests a similar key. `root`
 * may be NULL. The keys of a secret object are never suggested. */
int esc_fail_missing(const struct esc_value *root, struct esc_path path, struct esc_err *err);
/* The same for a path that a definition's own text lacks. */
int esc_fail_undefined(struct esc_arena *arena, struct esc_str definition, struct esc_path path,
		       struct esc_err *err);
