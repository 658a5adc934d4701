#include "core/base/str.h"

#include <strings.h>

#include "core/base/macros.h"

int esc_hex_value(int c) {
	if (esc_is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

void esc_hex(const void *bytes, size_t len, char *ret_text) {
	static const char digits[] = "0123456789abcdef";
	for (const unsigned char *byte = bytes; len > 0; len--, byte++) {
		*ret_text++ = digits[*byte >> 4];
		*ret_text++ = digits[*byte & 15];
	}
	*ret_text = '\0';
}

int esc_str_cmp(struct esc_str a, struct esc_str b) {
	size_t shared = ESC_MIN(a.len, b.len);
	int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
	return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool esc_str_starts_nocase(struct esc_str str, const char *prefix) {
	size_t len = strlen(prefix);
	return str.len >= len && strncasecmp(str.ptr, prefix, len) == 0;
}

bool esc_str_is_nocase(struct esc_str str, const char *text) {
	return str.len == strlen(text) && esc_str_starts_nocase(str, text);
}

size_t esc_str_find(struct esc_str str, struct esc_str needle) {
	const char *match = str.len ? memmem(str.ptr, str.len, needle.ptr, needle.len) : NULL;
	return match ? (size_t)(match - str.ptr) : str.len;
}

bool esc_str_has(struct esc_str str, const char *part) {
	return esc_str_find(str, esc_str_of(part)) < str.len;
}

bool esc_str_is_among(struct esc_str str, const char *words) {
	for (struct esc_str word, rest = esc_str_of(words); rest.len;) {
		esc_str_cut(rest, ' ', &word, &rest);
		if (esc_str_eq(str, word))
			return true;
	}
	return false;
}

bool esc_str_is_word(struct esc_str str, const char *punctuation) {
	for (size_t i = 0; i < str.len; i++)
		if (!esc_is_alnum(str.ptr[i]) && !esc_is_one_of(str.ptr[i], punctuation))
			return false;
	return str.len;
}

bool esc_str_cut(struct esc_str str, char separator, struct esc_str *ret_head,
		 struct esc_str *ret_tail) {
	size_t at = esc_str_find(str, (struct esc_str){ &separator, 1 });
	*ret_head = esc_str_slice(str, 0, at);
	*ret_tail = esc_str_from(str, ESC_MIN(at + 1, str.len));
	return at < str.len;
}

bool esc_str_to_u32(struct esc_str str, uint32_t *ret) {
	if (str.len == 0 || (str.len > 1 && str.ptr[0] == '0'))
		return false;
	uint64_t number = 0;
	for (size_t i = 0; i < str.len; i++) {
		if (!esc_is_digit(str.ptr[i]))
			return false;
		number = number * 10 + (uint64_t)(str.ptr[i] - '0');
		if (number > UINT32_MAX)
			return false;
	}
	*ret = (uint32_t)number;
	return true;
}

uint64_t esc_str_hash(struct esc_str str) {
	uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
	for (size_t i = 0; i < str.len; i++)
		hash = (hash ^ (unsigned char)str.ptr[i]) * 0x100000001b3;
	return hash ^ hash >> 32; /* tables use the low bits, which mix least */
}

struct esc_str esc_str_trim(struct esc_str str) {
	if (esc_str_starts(str, ESC_BYTE_ORDER_MARK))
		str = esc_str_from(str, strlen(ESC_BYTE_ORDER_MARK));
	while (str.len && esc_is_space(str.ptr[0]))
		str = esc_str_from(str, 1);
	while (str.len && esc_is_space(str.ptr[str.len - 1]))
		str.len--;
	return str;
}
