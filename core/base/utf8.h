/* Decodes and encodes UTF-8, a character at a time. The functions are thread-safe. */
#pragma once

#include "core/base/str.h"

enum {
	ESC_REPLACEMENT_CHARACTER = 0xfffd,
	ESC_UTF8_BYTES_MAX = 4,
};

/* A byte that starts no valid sequence is an invalid rune of length 1. */
struct esc_rune {
	uint32_t code;
	uint8_t len;
	bool valid;
};

/* The first character of a string that is not empty. */
struct esc_rune esc_utf8_next(struct esc_str str);
bool esc_utf8_is_valid(struct esc_str str);
/* Returns how many bytes it wrote. */
size_t esc_utf8_encode(uint32_t code, char ret[ESC_UTF8_BYTES_MAX]);
/* Whether a terminal or a log displays the character: it is no control, line break or bidi
 * override. */
bool esc_rune_is_displayable(struct esc_rune rune);

static inline bool esc_utf8_is_continuation(char byte) {
	return ((unsigned char)byte & 0xc0) == 0x80;
}

static inline bool esc_is_surrogate(uint32_t code) {
	return code >= 0xd800 && code <= 0xdfff;
}

/* The character that two UTF-16 units stand for, or 0 if they are not a pair. */
uint32_t esc_surrogate_pair(uint32_t high, uint32_t low);

/* The number of characters, or SIZE_MAX unless all are valid and displayable. */
size_t esc_utf8_plain_length(struct esc_str str);
