#include "core/lang/secrecy.h"

#include <stdlib.h>

#include "core/lang/parse.h"

/* Rough bits of surprise. Words cost about 2 a letter, so 16 of them stay under the threshold. */
enum {
	SAMPLE_BYTES = 16,
	RANDOM_BITS = 44,
	PATTERN_BITS = 1,
	WORD_BITS = 2,
	DIGIT_BITS = 3,
	CLUSTER_BITS = 5,
	SWITCH_BITS = 6,
};

bool esc_node_is_secret(const struct esc_node *node) {
	for (; node && esc_node_is_call(node); node = node->first)
		if (esc_str_is(node->first->key->text, ESC_SECRET_KEY))
			return true;
	return false;
}

bool esc_key_suggests_secret(struct esc_str key) {
	static const char *const words[] = { "pass", "pwd", "secret", "token" };
	for (size_t at = 0; at < key.len; at++)
		for (size_t i = 0; i < ESC_COUNT(words); i++)
			if (esc_str_starts_nocase(esc_str_from(key, at), words[i]))
				return true;
	return false;
}

static bool is_lower(char c) {
	return c >= 'a' && c <= 'z';
}

static bool is_consonant(char c) {
	return esc_is_alpha(c) && !esc_is_one_of(c | 0x20, "aeiouy");
}

static bool is_separator(char c) {
	return esc_is_one_of(c, " -_./:") || c & 0x80;
}

static unsigned surprise(char second_last, char last, char c) {
	if (c == last || (abs(c - last) == 1 && c - last == last - second_last))
		return PATTERN_BITS;
	if (is_separator(c) || is_separator(last))
		return WORD_BITS;
	if (esc_is_digit(c) && esc_is_digit(last))
		return DIGIT_BITS;
	if (!esc_is_alpha(c) || !esc_is_alpha(last) || (is_lower(last) && !is_lower(c)))
		return SWITCH_BITS;
	return is_consonant(c) && is_consonant(last) && is_consonant(second_last) ? CLUSTER_BITS
										  : WORD_BITS;
}

bool esc_text_looks_random(struct esc_str text) {
	/* Tokens often start with a readable prefix, so any stretch will do. */
	unsigned recent[SAMPLE_BYTES] = { 0 }, bits = 0;
	char second_last = ' ', last = ' ';
	for (size_t i = 0; i < text.len && bits < RANDOM_BITS; i++) {
		bits -= recent[i % SAMPLE_BYTES];
		bits += recent[i % SAMPLE_BYTES] = surprise(second_last, last, text.ptr[i]);
		second_last = last;
		last = text.ptr[i];
	}
	return bits >= RANDOM_BITS;
}
