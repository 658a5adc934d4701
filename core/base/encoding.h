/* Text encodings and base64. Text is UTF-8 unless it starts with a UTF-16 byte order mark. Results
 * live in the caller's arena. The functions are thread-safe. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buf.h"

enum esc_encoding {
	ESC_UTF8,
	ESC_UTF8_MARKED,
	ESC_UTF16_LITTLE,
	ESC_UTF16_BIG,
};

enum esc_encoding esc_encoding_of(struct esc_str bytes);
/* Gives a copy in UTF-8, without the mark. False for bad UTF-16; UTF-8 is not checked. */
bool esc_text_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret);
/* Appends valid UTF-8 text in that encoding, with its byte order mark. */
void esc_text_encode(struct esc_buf *buf, struct esc_str text, enum esc_encoding encoding);

/* Standard base64, with padding. */
struct esc_str esc_base64_encode(struct esc_arena *arena, struct esc_str bytes);
/* Skips CR and LF and ignores spare bits. False if the text is otherwise invalid, or the arena is
 * exhausted. */
bool esc_base64_decode(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);
