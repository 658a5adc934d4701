/* Parses durations and times. */
#pragma once

#include "core/base/str.h"

/* Reads numbers with units, such as 7d, 1h30m or 1.5s, as nanoseconds. The units are w, d, h, m, s,
 * ms, us and ns, and a day is 24 hours. False for anything else, and past some 292 years. */
bool esc_duration_parse(struct esc_str text, int64_t *ret);
/* Reads RFC 3339, to the second, as nanoseconds since 1970. A time after 2116 is clamped, so that a
 * duration can be added to it without overflow. */
bool esc_time_parse(struct esc_str text, int64_t *ret);
/* esc_time_parse() without the clamping. False after 2262. */
bool esc_time_parse_exactly(struct esc_str text, int64_t *ret);
