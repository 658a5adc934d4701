/* Encrypts and decrypts the secrets in the text of a definition, and leaves every other byte, and
 * the encoding, as they were. `name` is for messages. Each function returns -EINVAL, with a
 * position, for text that it cannot edit. The result lives in the arena, or is `text` itself if
 * nothing changed. The functions keep no state. */
#pragma once

#include "core/base/cipher.h"
#include "core/base/err.h"

/* Replaces each plaintext fn::secret by its ciphertext, also where evaluation never looks. It fails
 * rather than leave one, so also for an fn::secret whose argument is not valid. */
int esc_seal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	     const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err);

/* Replaces each ciphertext by its plaintext. A secret that is not UTF-8 stays sealed. */
int esc_unseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err);

/* Moves each sealed secret from one key to another. */
int esc_reseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *from, const struct esc_cipher *to, struct esc_str *ret,
	       struct esc_err *err);
