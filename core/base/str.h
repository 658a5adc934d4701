/* Byte strings that borrow their bytes. They carry a length because values may hold NUL. The
 * functions are thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct esc_str {
	const char *ptr; /* no terminator is promised */
	size_t len;
};

#define ESC_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ESC_NO_BREAK_SPACE "\xc2\xa0"

#define ESC_STR(literal) ((struct esc_str){ "" literal, sizeof(literal) - 1 })

static inline struct esc_str esc_str_of(const char *text) {
	return (struct esc_str){ text, strlen(text) };
}

static inline struct esc_str esc_str_slice(struct esc_str str, size_t begin, size_t end) {
	return (struct esc_str){ begin ? str.ptr + begin : str.ptr, end - begin };
}

static inline struct esc_str esc_str_from(struct esc_str str, size_t begin) {
	return esc_str_slice(str, begin, str.len);
}

static inline bool esc_str_eq(struct esc_str a, struct esc_str b) {
	return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool esc_str_is(struct esc_str str, const char *text) {
	return esc_str_eq(str, esc_str_of(text));
}

static inline bool esc_str_starts(struct esc_str str, const char *prefix) {
	size_t len = strlen(prefix);
	return str.len >= len && esc_str_is(esc_str_slice(str, 0, len), prefix);
}

/* The character classes are ASCII only, whatever the locale. */
static inline bool esc_is_digit(int c) {
	return c >= '0' && c <= '9';
}

static inline bool esc_is_alpha(int c) {
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool esc_is_space(int c) {
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool esc_is_alnum(int c) {
	return esc_is_digit(c) || esc_is_alpha(c);
}

/* Unlike strchr(), this is false for NUL. */
static inline bool esc_is_one_of(int c, const char *set) {
	return c != '\0' && strchr(set, c);
}

/* The value of a hexadecimal digit, or -1. */
int esc_hex_value(int c);
/* Writes 2 * len lower-case digits and a terminator. */
void esc_hex(const void *bytes, size_t len, char *ret_text);

int esc_str_cmp(struct esc_str a, struct esc_str b); /* by unsigned bytes */
bool esc_str_starts_nocase(struct esc_str str, const char *prefix);
bool esc_str_is_nocase(struct esc_str str, const char *text);
/* The offset of the first match, or str.len. */
size_t esc_str_find(struct esc_str str, struct esc_str needle);
bool esc_str_has(struct esc_str str, const char *part);
/* Whether the string is one of the words, which are separated by spaces. */
bool esc_str_is_among(struct esc_str str, const char *words);
/* Whether the string has only ASCII letters, digits and that punctuation, and is not empty. */
bool esc_str_is_word(struct esc_str str, const char *punctuation);
/* Splits at the first separator. With none, returns false and the head is everything. */
bool esc_str_cut(struct esc_str str, char separator, struct esc_str *ret_head,
		 struct esc_str *ret_tail);
/* Accepts only the spelling that %u prints, so that a number has one name. */
bool esc_str_to_u32(struct esc_str str, uint32_t *ret);
uint64_t esc_str_hash(struct esc_str str);
/* Without the byte order mark and the white space that an editor or a clipboard adds. */
struct esc_str esc_str_trim(struct esc_str str);

/* esc_str_cmp() for qsort() and bsearch() on an array of strings. */
static inline int esc_str_order(const void *left, const void *right) {
	return esc_str_cmp(*(const struct esc_str *)left, *(const struct esc_str *)right);
}
