/* The `pattern` keyword: RE2's syntax, matched by PCRE2 with a limit on steps. */
#pragma once

#include "core/base/arena.h"

struct esc_pattern;

/* Compiles a `pattern`, in RE2's syntax, into the arena. Returns NULL, or a fixed error message. */
const char *esc_pattern_compile(struct esc_arena *arena, struct esc_str text,
				const struct esc_pattern **ret);

/* Whether the pattern matches anywhere. Subtracts its steps from the budget, which is negative if
 * it gave up. */
bool esc_pattern_matches(const struct esc_pattern *pattern, struct esc_str subject,
			 int64_t *budget);
