/* A time as a user types it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads a duration, as that long ago, or `YYYY-MM-DD[THH:MM[:SS[.F]][Z|+HH:MM]]`, with a space for
 * the T if one likes. With no zone it is local time, unless `utc`. */
bool esc_parse_time(const char *text, bool utc, int64_t *ret);
