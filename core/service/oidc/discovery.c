/* An issuer's public keys, in the forms that relying parties read. */
#include "core/service/oidc/keys.h"

#include "core/base/encoding.h"

enum {
	PEM_COLUMNS = 64
};

void esc_discovery_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer) {
	ESC_ARENA(arena);
	esc_buf_puts(buf, "{\n  \"issuer\": ");
	esc_json_write_string(buf, issuer->url);
	esc_buf_puts(buf, ",\n  \"jwks_uri\": ");
	esc_json_write_string(buf, esc_arena_printf(&arena, "%s" ESC_JWKS_PATH, issuer->url.ptr));
	esc_buf_puts(
		buf,
		",\n"
		"  \"response_types_supported\": [\"id_token\"],\n"
		"  \"subject_types_supported\": [\"public\"],\n"
		"  \"id_token_signing_alg_values_supported\": [\"RS256\"],\n"
		"  \"claims_supported\": [\"aud\", \"exp\", \"iat\", \"iss\", \"nbf\", \"sub\"]\n"
		"}\n");
	buf->failed |= arena.exhausted;
}

int esc_jwks_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer, struct esc_err *err) {
	ESC_ARENA(arena);
	esc_buf_puts(buf, "{\"keys\": [");
	for (size_t i = 0; i < issuer->count; i++) {
		struct esc_str modulus, exponent;
		int rc = esc_rsa_numbers(&issuer->keys[i].rsa, &arena, &modulus, &exponent, err);
		if (rc != 0)
			return rc;
		esc_buf_printf(buf,
			       "%s\n  {\"kty\": \"RSA\", \"use\": \"sig\", \"alg\": \"RS256\", "
			       "\"kid\": \"%s\", \"n\": ",
			       i ? "," : "", esc_signing_key_id(&issuer->keys[i], &arena).ptr);
		esc_json_write_string(buf, esc_jose_encode(&arena, modulus));
		esc_buf_puts(buf, ", \"e\": ");
		esc_json_write_string(buf, esc_jose_encode(&arena, exponent));
		esc_buf_putc(buf, '}');
	}
	esc_buf_puts(buf, "\n]}\n");
	buf->failed |= arena.exhausted;
	return 0;
}

void esc_pem_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer) {
	ESC_ARENA(arena);
	for (size_t i = 0; i < issuer->count; i++) {
		struct esc_str text = esc_base64_encode(&arena, issuer->keys[i].rsa.public_der);
		esc_buf_puts(buf, "-----BEGIN PUBLIC KEY-----\n");
		for (size_t at = 0; at < text.len; at += PEM_COLUMNS) {
			esc_buf_add(buf,
				    esc_str_slice(text, at, ESC_MIN(at + PEM_COLUMNS, text.len)));
			esc_buf_putc(buf, '\n');
		}
		esc_buf_puts(buf, "-----END PUBLIC KEY-----\n");
	}
	buf->failed |= arena.exhausted;
}
