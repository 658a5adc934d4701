/* Masks surrogate pairs, such as \ud83d\ude42, before libyaml reads a text, and restores them. */
#include "core/lang/yaml/scalar.h"

#include "core/base/utf8.h"

/* U+FDD0 is a noncharacter, which Unicode sets aside for a program's internal use. */
#define MASK "\xef\xb7\x90"

enum {
	MASK_BYTES = sizeof(MASK) - 1,
	UNIT_BYTES = sizeof("ud83d") - 1,
};

/* The UTF-16 unit that the text starts with, after the lead, which is a backslash or a mask. Or 0.
 */
static uint32_t unit_at(struct esc_str text, const char *lead) {
	size_t at = strlen(lead);
	if (text.len < at + UNIT_BYTES || !esc_str_starts(text, lead) || text.ptr[at] != 'u')
		return 0;
	uint32_t unit = 0;
	for (size_t i = 1; i < UNIT_BYTES; i++) {
		int digit = esc_hex_value(text.ptr[at + i]);
		if (digit < 0)
			return 0;
		unit = unit * 16 + (uint32_t)digit;
	}
	return unit;
}

/* The character of the pair that the text starts with, or 0. */
static uint32_t pair_at(struct esc_str text, const char *lead) {
	uint32_t high = unit_at(text, lead);
	return high ? esc_surrogate_pair(
			      high, unit_at(esc_str_from(text, strlen(lead) + UNIT_BYTES), lead))
		    : 0;
}

struct esc_str esc_surrogates_mask(struct esc_arena *arena, struct esc_str text) {
	ESC_BUF(masked);
	size_t copied = 0;
	for (size_t at = 0; at < text.len;) {
		const char *backslash = memchr(text.ptr + at, '\\', text.len - at);
		if (!backslash)
			break;
		at = (size_t)(backslash - text.ptr);
		struct esc_str rest = esc_str_from(text, at);
		if (esc_str_starts_nocase(rest, "\\ufdd0") ||
		    esc_str_starts_nocase(rest, "\\U0000fdd0"))
			return text;
		if (!pair_at(rest, "\\")) {
			at += esc_str_starts(rest, "\\\\") ? 2 : 1;
			continue;
		}
		for (int unit = 0; unit < 2; unit++, at += 1 + UNIT_BYTES) {
			esc_buf_add(&masked, esc_str_slice(text, copied, at));
			esc_buf_puts(&masked, MASK);
			copied = at + 1;
		}
	}
	if (!copied || esc_str_has(text, MASK))
		return text;
	esc_buf_add(&masked, esc_str_from(text, copied));
	return esc_buf_to_arena(&masked, arena);
}

struct esc_str esc_surrogates_unmask(struct esc_arena *arena, struct esc_str scalar,
				     bool is_double_quoted) {
	ESC_BUF(text);
	for (size_t at; (at = esc_str_find(scalar, ESC_STR(MASK))) < scalar.len;) {
		esc_buf_add(&text, esc_str_slice(scalar, 0, at));
		uint32_t code = is_double_quoted ? pair_at(esc_str_from(scalar, at), MASK) : 0;
		char bytes[ESC_UTF8_BYTES_MAX] = { '\\' };
		esc_buf_add(&text,
			    (struct esc_str){ bytes, code ? esc_utf8_encode(code, bytes) : 1 });
		scalar = esc_str_from(scalar,
				      at + (code ? 2 * (MASK_BYTES + UNIT_BYTES) : MASK_BYTES));
	}
	esc_buf_add(&text, scalar);
	return esc_buf_to_arena(&text, arena);
}

size_t esc_surrogates_offset(struct esc_str masked, size_t byte) {
	struct esc_str before = esc_str_slice(masked, 0, ESC_MIN(byte, masked.len));
	size_t offset = before.len;
	for (size_t at; (at = esc_str_find(before, ESC_STR(MASK))) < before.len;) {
		offset -= MASK_BYTES - 1;
		before = esc_str_from(before, at + MASK_BYTES);
	}
	return offset;
}
