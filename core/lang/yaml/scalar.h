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

/* JSON writes a character beyond U+FFFF as two escapes, which libyaml refuses. This replaces their
 * backslashes by a mask character, and keeps lines and columns. It returns the text itself if that
 * has no pairs, or already holds the mask. */
struct esc_str esc_surrogates_mask(struct esc_arena *arena, struct esc_str text);
/* Copies a scalar's text without the masks. Only in double quotes does a pair become a
 * character. */
struct esc_str esc_surrogates_unmask(struct esc_arena *arena, struct esc_str scalar,
				     bool is_double_quoted);
/* The offset in the original text of a byte of the masked one. */
size_t esc_surrogates_offset(struct esc_str masked, size_t byte);
