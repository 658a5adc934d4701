/* Writes values and strings as expressions that evaluate to them. The output is one line, and valid
 * anywhere in a document. The caller owns the buffers and arenas. The functions are thread-safe. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/parse/cipher.h"
#include "core/lang/value/value.h"

/* Text with each `$` doubled, which is how a string or an inner key spells it. */
struct esc_str esc_literal_escape(struct esc_arena *arena, struct esc_str text);
/* Whether a number, written as its text, reads back with that text. */
bool esc_literal_keeps_number(struct esc_arena *arena, struct esc_str number);
/* UTF-8 text as a string that holds no reference. */
void esc_literal_write_text(struct esc_buf *buf, struct esc_str text);
/* Encrypts, and writes `{ciphertext: ...}`. */
int esc_literal_write_ciphertext(struct esc_buf *buf, const struct esc_cipher *cipher,
				 struct esc_str plaintext, struct esc_err *err);
/* A known object as an object literal, with its secrets sealed. */
int esc_literal_write_object(struct esc_buf *buf, const struct esc_cipher *cipher,
			     const struct esc_value *object, struct esc_err *err);
