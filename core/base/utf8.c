#include "core/base/utf8.h"

struct esc_rune esc_utf8_next(struct esc_str str) {
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const struct esc_rune invalid = { .code = ESC_REPLACEMENT_CHARACTER,
					  .len = 1,
					  .valid = false };

	unsigned char lead = (unsigned char)str.ptr[0];
	if (lead < 0x80)
		return (struct esc_rune){ .code = lead, .len = 1, .valid = true };
	uint8_t len = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	if (lead < 0xc0 || lead > 0xf4 || str.len < len)
		return invalid;
	uint32_t code = lead & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if (!esc_utf8_is_continuation(str.ptr[i]))
			return invalid;
		code = code << 6 | ((unsigned char)str.ptr[i] & 0x3f);
	}
	if (code < smallest[len] || code > 0x10ffff || esc_is_surrogate(code))
		return invalid;
	return (struct esc_rune){ .code = code, .len = len, .valid = true };
}

bool esc_utf8_is_valid(struct esc_str str) {
	while (str.len && !(str.ptr[0] & 0x80)) /* most text is all ASCII */
		str = esc_str_from(str, 1);
	while (str.len) {
		struct esc_rune rune = esc_utf8_next(str);
		if (!rune.valid)
			return false;
		str = esc_str_from(str, rune.len);
	}
	return true;
}

size_t esc_utf8_encode(uint32_t code, char ret[ESC_UTF8_BYTES_MAX]) {
	static const unsigned char lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	for (size_t i = len - 1; i > 0; i--, code >>= 6)
		ret[i] = (char)(0x80 | (code & 0x3f));
	ret[0] = (char)(lead[len] | code);
	return len;
}

bool esc_rune_is_displayable(struct esc_rune rune) {
	uint32_t code = rune.code;
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool breaks_or_reorders =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return rune.valid && !control && !breaks_or_reorders;
}

uint32_t esc_surrogate_pair(uint32_t high, uint32_t low) {
	if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10)
		return 0;
	return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

size_t esc_utf8_plain_length(struct esc_str str) {
	size_t count = 0;
	for (; str.len; count++) {
		struct esc_rune rune = esc_utf8_next(str);
		if (!esc_rune_is_displayable(rune))
			return SIZE_MAX;
		str = esc_str_from(str, rune.len);
	}
	return count;
}
