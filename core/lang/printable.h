/* Which characters the string form leaves as they are: the space, and the categories L, M, N, P and
 * S of Unicode 15.0. */
#pragma once

#include "core/base/str.h"

/* Starts zeroed. It sets up PCRE2, for its tables, only on meeting a character outside ASCII. */
struct esc_printable {
	struct pcre2_real_code_8 *categories;
	struct pcre2_real_match_data_8 *match;
	bool failed; /* out of memory: the answers are not to be trusted */
};

bool esc_is_printable(struct esc_printable *printable, uint32_t code);
void esc_printable_done(struct esc_printable *printable);
