#include "core/lang/printable.h"

#include <pcre2.h>

#include "core/base/macros.h"
#include "core/base/utf8.h"

/* PCRE2 10.42 has the tables of Unicode 14.0. */
static const struct {
	uint32_t first, last;
} added_in_15[] = {
	{ 0x0cf3, 0x0cf3 },   { 0x0ece, 0x0ece },   { 0x10efd, 0x10eff }, { 0x1123f, 0x11241 },
	{ 0x11b00, 0x11b09 }, { 0x11f00, 0x11f10 }, { 0x11f12, 0x11f3a }, { 0x11f3e, 0x11f59 },
	{ 0x1342f, 0x1342f }, { 0x13440, 0x13455 }, { 0x1b132, 0x1b132 }, { 0x1b155, 0x1b155 },
	{ 0x1d2c0, 0x1d2d3 }, { 0x1df25, 0x1df2a }, { 0x1e030, 0x1e06d }, { 0x1e08f, 0x1e08f },
	{ 0x1e4d0, 0x1e4f9 }, { 0x1f6dc, 0x1f6dc }, { 0x1f774, 0x1f776 }, { 0x1f77b, 0x1f77f },
	{ 0x1f7d9, 0x1f7d9 }, { 0x1fa75, 0x1fa77 }, { 0x1fa87, 0x1fa88 }, { 0x1faad, 0x1faaf },
	{ 0x1fabb, 0x1fabd }, { 0x1fabf, 0x1fabf }, { 0x1face, 0x1facf }, { 0x1fada, 0x1fadb },
	{ 0x1fae8, 0x1fae8 }, { 0x1faf7, 0x1faf8 }, { 0x2b739, 0x2b739 }, { 0x31350, 0x323af },
};

static bool set_up(struct esc_printable *printable) {
	if (!printable->match && !printable->failed) {
		int error;
		size_t offset;
		printable->categories =
			pcre2_compile((PCRE2_SPTR) "[\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}]",
				      PCRE2_ZERO_TERMINATED, PCRE2_UTF, &error, &offset, NULL);
		printable->match = pcre2_match_data_create(1, NULL);
		printable->failed = !printable->categories || !printable->match;
	}
	return !printable->failed;
}

bool esc_is_printable(struct esc_printable *printable, uint32_t code) {
	if (code < 0x80)
		return code >= ' ' && code <= '~';
	if (!set_up(printable))
		return false;

	char bytes[ESC_UTF8_BYTES_MAX];
	size_t len = esc_utf8_encode(code, bytes);
	int rc = pcre2_match(printable->categories, (PCRE2_SPTR)bytes, len, 0, 0, printable->match,
			     NULL);
	printable->failed = rc < 0 && rc != PCRE2_ERROR_NOMATCH;
	bool found = rc >= 0;
	for (size_t i = 0; !found && i < ESC_COUNT(added_in_15); i++)
		found = code >= added_in_15[i].first && code <= added_in_15[i].last;
	return found;
}

void esc_printable_done(struct esc_printable *printable) {
	pcre2_match_data_free(printable->match);
	pcre2_code_free(printable->categories);
}
