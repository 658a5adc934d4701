/* Masks surrogate pairs, such as \ud83d\ude42, before libyaml reads a text, and restores them. */
#pragma once

#include "core/base/arena.h"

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
