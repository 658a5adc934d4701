/* The `pattern` keyword: RE2's syntax, matched by PCRE2 under a budget. */
#pragma once

#include "core/base/arena.h"

struct esc_pattern;

/* The pattern lives in the arena. Returns NULL, or what is wrong; that quotes nothing. */
const char *esc_pattern_compile(struct esc_arena *arena, struct esc_str text,
				const struct esc_pattern **ret);

/* Whether it matches anywhere. Takes its steps from the budget, and leaves that negative if it
 * gave up. */
bool esc_pattern_matches(const struct esc_pattern *pattern, struct esc_str subject,
			 int64_t *budget);
