/* Numbers. A number is its text, so arithmetic on one is decimal and exact. */
#pragma once

#include "core/base/arena.h"

/* Each reads one of YAML's spellings and gives the number's canonical text, or returns false. */
bool esc_integer_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);
bool esc_float_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);

/* These take the text of numbers, in any spelling that JSON allows. */
int esc_number_compare(struct esc_str a, struct esc_str b);
/* 1 if it is, 0 if not, or -ENOMEM. The divisor is not zero. Its cost is quadratic in the digits.
 */
int esc_number_is_multiple(struct esc_str number, struct esc_str divisor);
/* False unless it is whole and not negative. Saturates. */
bool esc_number_to_count(struct esc_str number, size_t *ret);
