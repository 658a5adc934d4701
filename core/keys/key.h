/* Symmetric keys: AES-256-GCM to seal, HMAC-SHA-256 to sign. Results live in the caller's arena,
 * and ESC_KEY() wipes a key when it leaves scope. Nothing here has state, so any thread may
 * call. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_key {
	unsigned char bytes[32];
};

enum {
	ESC_MAC_LEN = 64
};

struct esc_mac {
	char hex[ESC_MAC_LEN + 1];
};

#define ESC_KEY(name) ESC_AUTO(esc_key_wipe) struct esc_key name = { 0 }

void esc_key_wipe(struct esc_key *key);
struct esc_str esc_key_bytes(const struct esc_key *key);
/* Returns false unless `bytes` has exactly the length of a key. */
bool esc_key_from(struct esc_str bytes, struct esc_key *ret);
int esc_random(void *bytes, size_t len, struct esc_err *err);

/* The result is a random nonce, the ciphertext and the tag. `purpose` is authenticated with them,
 * so a sealed value cannot be moved to another place. */
int esc_key_seal(const struct esc_key *key, struct esc_str purpose, struct esc_str plain,
		 struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* -EBADMSG, with no message, for another key, another purpose or altered bytes. */
int esc_key_unseal(const struct esc_key *key, struct esc_str purpose, struct esc_str sealed,
		   struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* HKDF-Extract. The key is the HMAC's message, so no signature by the key can equal the result. */
int esc_key_derive(const struct esc_key *key, struct esc_str salt, struct esc_key *ret,
		   struct esc_err *err);
/* Compares in constant time. */
bool esc_mac_is(const struct esc_mac *mac, struct esc_str text);
int esc_key_sign(const struct esc_key *key, struct esc_str message, struct esc_mac *ret,
		 struct esc_err *err);
