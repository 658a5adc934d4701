#include "core/base/encoding.h"

#include "core/base/utf8.h"

static const char *const marks[] = {
	[ESC_UTF8] = "",
	[ESC_UTF8_MARKED] = ESC_BYTE_ORDER_MARK,
	[ESC_UTF16_LITTLE] = "\xff\xfe",
	[ESC_UTF16_BIG] = "\xfe\xff",
};

enum esc_encoding esc_encoding_of(struct esc_str bytes) {
	enum esc_encoding encoding = ESC_UTF16_BIG;
	while (!esc_str_starts(bytes, marks[encoding]))
		encoding--;
	return encoding;
}

static uint32_t unit_at(struct esc_str bytes, size_t at, bool big) {
	if (at + 2 > bytes.len)
		return 0;
	return (uint32_t)(unsigned char)bytes.ptr[at + !big] << 8 |
	       (unsigned char)bytes.ptr[at + big];
}

bool esc_text_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret) {
	enum esc_encoding encoding = esc_encoding_of(bytes);
	bytes = esc_str_from(bytes, strlen(marks[encoding]));
	if (encoding < ESC_UTF16_LITTLE) {
		*ret = esc_arena_copy(arena, bytes);
		return true;
	}
	char *text = esc_arena_chars(arena, bytes.len / 2 * ESC_UTF8_BYTES_MAX);
	if (!text || bytes.len % 2)
		return false;
	size_t len = 0;
	bool big = encoding == ESC_UTF16_BIG;
	for (size_t at = 0; at < bytes.len; at += 2) {
		uint32_t code = unit_at(bytes, at, big);
		if (esc_is_surrogate(code)) {
			at += 2;
			code = esc_surrogate_pair(code, unit_at(bytes, at, big));
			if (!code)
				return false;
		}
		len += esc_utf8_encode(code, text + len);
	}
	*ret = (struct esc_str){ text, len };
	return true;
}

static void write_unit(struct esc_buf *buf, uint32_t unit, bool big) {
	esc_buf_putc(buf, (char)(big ? unit >> 8 : unit));
	esc_buf_putc(buf, (char)(big ? unit : unit >> 8));
}

void esc_text_encode(struct esc_buf *buf, struct esc_str text, enum esc_encoding encoding) {
	esc_buf_puts(buf, marks[encoding]);
	if (encoding < ESC_UTF16_LITTLE) {
		esc_buf_add(buf, text);
		return;
	}
	bool big = encoding == ESC_UTF16_BIG;
	while (text.len) {
		struct esc_rune rune = esc_utf8_next(text);
		if (rune.code > 0xffff) {
			write_unit(buf, 0xd800 + ((rune.code - 0x10000) >> 10), big);
			write_unit(buf, 0xdc00 + (rune.code & 0x3ff), big);
		} else {
			write_unit(buf, rune.code, big);
		}
		text = esc_str_from(text, rune.len);
	}
}
