/* Numbers are kept as text, so arithmetic on them is decimal and exact. A result is in the arena,
 * or borrows from the argument. The functions are thread-safe. */
#pragma once

#include "core/base/arena.h"

/* Each reads one of YAML's spellings and gives the number's canonical text, or returns false. */
bool esc_integer_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);
bool esc_float_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);

/* These take the text of numbers, in any spelling that JSON allows. */
int esc_number_compare(struct esc_str a, struct esc_str b);
/* 1 if the number is a multiple of the divisor, 0 if not, or -ENOMEM. The divisor must not be zero.
 * The cost is quadratic in the digits. */
int esc_number_is_multiple(struct esc_str number, struct esc_str divisor);
/* Converts a number, saturating at SIZE_MAX. False if it is negative or not whole. */
bool esc_number_to_count(struct esc_str number, size_t *ret);
