/* RSA keys, held as DER in arenas, and the RS256 signatures of JSON Web Tokens. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

struct esc_rsa_key {
	struct esc_str private_der, public_der;
};

int esc_rsa_generate(struct esc_arena *arena, struct esc_rsa_key *ret, struct esc_err *err);
int esc_rsa_sign(const struct esc_rsa_key *key, struct esc_str message, struct esc_arena *arena,
		 struct esc_str *ret, struct esc_err *err);
/* The public numbers, big-endian. */
int esc_rsa_numbers(const struct esc_rsa_key *key, struct esc_arena *arena,
		    struct esc_str *ret_modulus, struct esc_str *ret_exponent, struct esc_err *err);

/* Base64 in the alphabet for URLs, unpadded, as JOSE writes all bytes. */
struct esc_str esc_jose_encode(struct esc_arena *arena, struct esc_str bytes);
