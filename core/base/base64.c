/* Standard, padded base64. OpenSSL's decoder accepts text that the language must refuse. */
#include "core/base/encoding.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

struct esc_str esc_base64_encode(struct esc_arena *arena, struct esc_str bytes) {
	size_t len = (bytes.len + 2) / 3 * 4;
	char *text = esc_arena_chars(arena, len);
	if (!text)
		return ESC_STR("");
	memset(text, '=', len);
	for (size_t at = 0; at < bytes.len; at += 3) {
		size_t count = ESC_MIN(bytes.len - at, 3);
		uint32_t group = 0;
		for (size_t i = 0; i < count; i++)
			group |= (uint32_t)(unsigned char)bytes.ptr[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= count; i++)
			text[at / 3 * 4 + i] = alphabet[group >> (18 - 6 * i) & 63];
	}
	return (struct esc_str){ text, len };
}

bool esc_base64_decode(struct esc_arena *arena, struct esc_str text, struct esc_str *ret) {
	char *bytes = esc_arena_chars(arena, text.len / 4 * 3 + 2);
	if (!bytes)
		return false;
	size_t len = 0, digits = 0, padding = 0;
	uint32_t bits = 0;
	for (size_t i = 0; i < text.len; i++) {
		char c = text.ptr[i];
		if (c == '\r' || c == '\n')
			continue;
		if (c == '=') {
			padding++;
			continue;
		}
		const char *digit = memchr(alphabet, c, sizeof(alphabet) - 1);
		if (!digit || padding)
			return false;
		bits = bits << 6 | (uint32_t)(digit - alphabet);
		size_t position = digits++ % 4;
		if (position > 0)
			bytes[len++] = (char)(bits >> (6 - 2 * position));
	}
	if (padding > 2 || (digits + padding) % 4 != 0)
		return false;
	*ret = (struct esc_str){ bytes, len };
	return true;
}
