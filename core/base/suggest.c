#include "core/base/suggest.h"

#include <stdio.h>

enum {
	NAME_BYTES_MAX = 64 /* keeps a search through many keys quick */
};

static bool same_letter(char a, char b) {
	return a == b || (esc_is_alpha(a) && (a ^ b) == 0x20);
}

/* Insertions, deletions, replacements and transpositions count one each. Case is ignored. */
static size_t edit_distance(struct esc_str a, struct esc_str b) {
	unsigned char cost[NAME_BYTES_MAX + 1][NAME_BYTES_MAX + 1];
	for (size_t i = 0; i <= a.len; i++) {
		for (size_t j = 0; j <= b.len; j++) {
			int best = (int)(i + j);
			if (i && j) {
				int replace = !same_letter(a.ptr[i - 1], b.ptr[j - 1]);
				best = ESC_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = ESC_MIN(best, cost[i - 1][j - 1] + replace);
			}
			if (i > 1 && j > 1 && same_letter(a.ptr[i - 1], b.ptr[j - 2]) &&
			    same_letter(a.ptr[i - 2], b.ptr[j - 1]))
				best = ESC_MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned char)best;
		}
	}
	return cost[a.len][b.len];
}

void esc_suggestion_offer(struct esc_suggestion *suggestion, struct esc_str candidate) {
	struct esc_str typed = suggestion->typed;
	size_t longer = ESC_MAX(typed.len, candidate.len);
	size_t tolerated = ESC_MIN((longer + 1) / 3, 3);
	if (longer > NAME_BYTES_MAX || longer - ESC_MIN(typed.len, candidate.len) > tolerated)
		return;
	size_t distance = edit_distance(typed, candidate);
	if (distance <= tolerated && (!suggestion->best.ptr || distance < suggestion->distance)) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

struct esc_hint esc_suggestion_hint(const struct esc_suggestion *suggestion) {
	struct esc_hint hint = { "" };
	if (suggestion->best.ptr)
		(void)snprintf(hint.text, sizeof(hint.text), "; did you mean %s?",
			       ESC_QUOTE(suggestion->best));
	return hint;
}
