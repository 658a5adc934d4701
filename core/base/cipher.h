/* Encrypts and decrypts one environment's secrets. The repository implements it and the language
 * calls it, so that neither depends on the other. Threads may share a cipher. */
#pragma once

#include "core/base/arena.h"

/* Embed it as the first member. Both return 0 or -errno, and allocate the output in the arena. */
struct esc_cipher {
	int (*encrypt)(const struct esc_cipher *cipher, struct esc_arena *arena,
		       struct esc_str plaintext, struct esc_str *ret);
	int (*decrypt)(const struct esc_cipher *cipher, struct esc_arena *arena,
		       struct esc_str payload, struct esc_str *ret);
};
