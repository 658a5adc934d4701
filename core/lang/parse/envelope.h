/* The `escx` envelope, which carries a cipher's output in a definition. Results live in the
 * caller's arena. The functions keep no state. */
#pragma once

#include "core/base/cipher.h"
#include "core/lang/value/diag.h"

/* Encrypts, and gives the base64 text that follows `ciphertext:`. */
int esc_envelope_seal(const struct esc_cipher *cipher, struct esc_arena *arena,
		      struct esc_str plaintext, struct esc_str *ret_text, struct esc_err *err);
/* Checks such a text and gives the cipher's payload. Returns NULL, or what is wrong with it. */
const char *esc_envelope_unwrap(struct esc_arena *arena, struct esc_str text,
				struct esc_str *ret_payload);
/* Decrypts a payload into the diagnostics' arena, or reports why not. The cipher may be NULL. */
bool esc_decrypt(const struct esc_cipher *cipher, struct esc_str payload,
		 const struct esc_place *place, struct esc_diagnostics *diagnostics,
		 struct esc_str *ret);
