/* "Did you mean" hints. Set `typed`, offer every candidate, and then use ESC_HINT(). A suggestion
 * borrows its strings, and one thread uses it at a time. */
#pragma once

#include "core/base/err.h"

struct esc_suggestion {
	struct esc_str typed;
	struct esc_str best; /* ptr is NULL while nothing is near */
	size_t distance;
};

void esc_suggestion_offer(struct esc_suggestion *suggestion, struct esc_str candidate);

/* `; did you mean "NAME"?`, or nothing. It lasts to the end of the statement. */
#define ESC_HINT(suggestion) (esc_suggestion_hint(suggestion).text)

struct esc_hint {
	char text[sizeof(struct esc_quoted) + sizeof("; did you mean ?")];
};

struct esc_hint esc_suggestion_hint(const struct esc_suggestion *suggestion);
