/* Extracts the YAML at a path of a definition, as it was written. */
#pragma once

#include "core/lang/value/path.h"

/* The YAML at a path, moved to the left margin and with a final newline, or nothing. For the empty
 * path, the whole text as it is. It is UTF-8 whatever the definition is. Check the arena. */
struct esc_str esc_definition_at(struct esc_arena *arena, struct esc_str definition,
				 struct esc_path path);
