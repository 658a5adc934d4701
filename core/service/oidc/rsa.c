#include "core/service/oidc/rsa.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "core/base/encoding.h"

#define KEY_BITS 2048U
#define PKEY(name) ESC_AUTO(free_pkey) EVP_PKEY *name

static void free_pkey(EVP_PKEY **key) {
	EVP_PKEY_free(*key);
}

static int fail(const char *action, struct esc_err *err) {
	ERR_clear_error(); /* libcurl would take what is left on this thread for its own */
	return esc_fail(err, -EIO, "OpenSSL cannot %s", action);
}

static bool write_der(int (*write)(const EVP_PKEY *, unsigned char **), const EVP_PKEY *key,
		      struct esc_arena *arena, struct esc_str *ret) {
	int len = write(key, NULL);
	char *der = len > 0 ? esc_arena_chars(arena, (size_t)len) : NULL;
	*ret = (struct esc_str){ der, (size_t)len };
	return der && write(key, &(unsigned char *){ (unsigned char *)der }) == len;
}

int esc_rsa_generate(struct esc_arena *arena, struct esc_rsa_key *ret, struct esc_err *err) {
	PKEY(key) = EVP_RSA_gen(KEY_BITS);
	if (!key || !write_der(i2d_PrivateKey, key, arena, &ret->private_der) ||
	    !write_der(i2d_PUBKEY, key, arena, &ret->public_der))
		return fail("make an RSA key", err);
	return 0;
}

int esc_rsa_sign(const struct esc_rsa_key *key, struct esc_str message, struct esc_arena *arena,
		 struct esc_str *ret, struct esc_err *err) {
	const unsigned char *der = (const unsigned char *)key->private_der.ptr;
	PKEY(pkey) = d2i_PrivateKey(EVP_PKEY_RSA, NULL, &der, (long)key->private_der.len);
	size_t len = pkey ? (size_t)EVP_PKEY_get_size(pkey) : 0;
	char *signature = esc_arena_chars(arena, len);
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	bool done = pkey && signature && context &&
		    EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, pkey) == 1 &&
		    EVP_DigestSign(context, (unsigned char *)signature, &len,
				   (const unsigned char *)message.ptr, message.len) == 1;
	EVP_MD_CTX_free(context);
	*ret = (struct esc_str){ signature, len };
	return done ? 0 : fail("sign with RS256", err);
}

static bool read_number(const EVP_PKEY *key, const char *name, struct esc_arena *arena,
			struct esc_str *ret) {
	BIGNUM *number = NULL;
	char *bytes = EVP_PKEY_get_bn_param(key, name, &number)
			      ? esc_arena_chars(arena, (size_t)BN_num_bytes(number))
			      : NULL;
	if (bytes)
		*ret = (struct esc_str){ bytes, (size_t)BN_bn2bin(number, (unsigned char *)bytes) };
	BN_free(number);
	return bytes;
}

int esc_rsa_numbers(const struct esc_rsa_key *key, struct esc_arena *arena,
		    struct esc_str *ret_modulus, struct esc_str *ret_exponent,
		    struct esc_err *err) {
	const unsigned char *der = (const unsigned char *)key->public_der.ptr;
	PKEY(pkey) = d2i_PUBKEY(NULL, &der, (long)key->public_der.len);
	if (!pkey || !read_number(pkey, OSSL_PKEY_PARAM_RSA_N, arena, ret_modulus) ||
	    !read_number(pkey, OSSL_PKEY_PARAM_RSA_E, arena, ret_exponent))
		return fail("read an RSA key", err);
	return 0;
}

struct esc_str esc_jose_encode(struct esc_arena *arena, struct esc_str bytes) {
	struct esc_str text = esc_base64_encode(arena, bytes);
	char *digits = (char *)text.ptr;
	text.len = esc_str_find(text, ESC_STR("="));
	for (size_t i = 0; i < text.len; i++) {
		if (digits[i] == '+')
			digits[i] = '-';
		else if (digits[i] == '/')
			digits[i] = '_';
	}
	return text;
}
