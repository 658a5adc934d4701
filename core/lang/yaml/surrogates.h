/* JSON writes a character beyond U+FFFF as a pair of escapes, such as \ud83d\ude42, which libyaml
 * refuses. So each backslash of a pair is masked, by one other character, before libyaml reads the
 * text. Lines and columns stay as they were, and the masks are undone in each scalar. */
#pragma once

#include "core/base/arena.h"

/* Gives the text itself if it has no pairs, or if it already holds the masking character. */
struct esc_str esc_surrogates_mask(struct esc_arena *arena, struct esc_str text);
/* A copy of a scalar's text. A pair is a character only in double quotes, and elsewhere is text. */
struct esc_str esc_surrogates_unmask(struct esc_arena *arena, struct esc_str scalar,
				     bool is_double_quoted);
/* The offset in the original text of a byte of the masked one. */
size_t esc_surrogates_offset(struct esc_str masked, size_t byte);
