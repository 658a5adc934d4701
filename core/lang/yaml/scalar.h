/* YAML scalars: their types, which libyaml does not resolve, and surrogate pairs. A result is in
 * the arena, or borrows from the argument. The functions are thread-safe. */
#pragma once

#include "core/lang/value/value.h"

struct esc_scalar {
	enum esc_kind kind;
	struct esc_str text; /* the string form; it may be the text that was given */
};

/* Resolves a scalar's type. The tag is NULL if there is none. Returns NULL, or what is wrong. */
const char *esc_scalar_read(struct esc_arena *arena, struct esc_str text, const char *tag,
			    bool plain, struct esc_scalar *ret);

/* Whether any common YAML reader might take the text, unquoted, for something but a string. */
bool esc_scalar_looks_typed(struct esc_str text);
