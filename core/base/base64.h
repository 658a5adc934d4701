/* Standard, padded base64. OpenSSL's decoder accepts text that the language must refuse. */
#pragma once

#include "core/base/arena.h"

struct esc_str esc_base64_encode(struct esc_arena *arena, struct esc_str bytes);
/* Skips CR and LF and ignores spare bits. False if the text is otherwise invalid, or the arena is
 * exhausted. */
bool esc_base64_decode(struct esc_arena *arena, struct esc_str text, struct esc_str *ret);
