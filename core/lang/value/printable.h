/* Which characters the string form leaves as they are: the space, and the categories L, M, N, P and
 * S of Unicode 15.0. */
#pragma once

#include "core/base/str.h"

bool esc_is_printable(uint32_t code);
