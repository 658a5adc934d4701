/* How JSON, YAML and the string form escape characters. The functions are thread-safe. */
#pragma once

#include "core/base/str.h"

#define ESC_JSON_ESCAPES "\"\\bfnrt"
#define ESC_C_ESCAPES ESC_JSON_ESCAPES "av"

/* In the same order: the characters that those letters stand for. */
#define ESC_ESCAPED "\"\\\b\f\n\r\t\a\v"

/* The escape letter for a character, from one of the two sets above, or 0 if it has none. */
static inline char esc_escape_letter(uint32_t code, const char *letters) {
	for (size_t i = 0; letters[i]; i++)
		if (code == (unsigned char)ESC_ESCAPED[i])
			return letters[i];
	return 0;
}

/* Whether the string form leaves the character unescaped: the space, and the categories L, M, N, P
 * and S of Unicode 15.0. */
bool esc_is_printable(uint32_t code);
