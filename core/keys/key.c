#include "core/keys/key.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <sys/random.h>

enum {
	NONCE_BYTES = 12,
	TAG_BYTES = 16
};

void esc_key_wipe(struct esc_key *key) {
	explicit_bzero(key, sizeof(*key));
}

struct esc_str esc_key_bytes(const struct esc_key *key) {
	return (struct esc_str){ (const char *)key->bytes, sizeof(key->bytes) };
}

bool esc_key_from(struct esc_str bytes, struct esc_key *ret) {
	if (bytes.len != sizeof(ret->bytes))
		return false;
	memcpy(ret->bytes, bytes.ptr, bytes.len);
	return true;
}

int esc_random(void *bytes, size_t len, struct esc_err *err) {
	return getentropy(bytes, len) < 0 ? esc_fail_errno(err, "cannot get random bytes") : 0;
}

static const unsigned char *bytes_of(struct esc_str str) {
	return (const unsigned char *)str.ptr;
}

/* Writes the tag when encrypting, and checks it when decrypting. */
static int gcm(const struct esc_key *key, bool encrypt, const void *nonce, struct esc_str purpose,
	       struct esc_str input, void *output, void *tag, struct esc_err *err) {
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	int len;
	bool ready =
		context &&
		EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, key->bytes, nonce, encrypt) &&
		EVP_CipherUpdate(context, NULL, &len, bytes_of(purpose), (int)purpose.len) &&
		(!input.len ||
		 EVP_CipherUpdate(context, output, &len, bytes_of(input), (int)input.len)) &&
		(encrypt || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, tag));
	bool done =
		ready && EVP_CipherFinal_ex(context, output, &len) &&
		(!encrypt || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, tag));
	EVP_CIPHER_CTX_free(context);
	if (done)
		return 0;
	return ready && !encrypt ? -EBADMSG : esc_fail(err, -EIO, "OpenSSL cannot run AES-256-GCM");
}

int esc_key_seal(const struct esc_key *key, struct esc_str purpose, struct esc_str plain,
		 struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	size_t len = NONCE_BYTES + plain.len + TAG_BYTES;
	char *sealed = esc_arena_chars(arena, len);
	if (!sealed)
		return esc_fail_memory(err);
	int rc = esc_random(sealed, NONCE_BYTES, err);
	if (rc == 0)
		rc = gcm(key, true, sealed, purpose, plain, sealed + NONCE_BYTES,
			 sealed + len - TAG_BYTES, err);
	if (rc == 0)
		*ret = (struct esc_str){ sealed, len };
	return rc;
}

int esc_key_unseal(const struct esc_key *key, struct esc_str purpose, struct esc_str sealed,
		   struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	if (sealed.len < NONCE_BYTES + TAG_BYTES)
		return -EBADMSG;
	struct esc_str body = esc_str_slice(sealed, NONCE_BYTES, sealed.len - TAG_BYTES);
	char tag[TAG_BYTES];
	memcpy(tag, body.ptr + body.len, sizeof(tag));
	char *plain = esc_arena_chars(arena, body.len);
	if (!plain)
		return esc_fail_memory(err);
	int rc = gcm(key, false, sealed.ptr, purpose, body, plain, tag, err);
	if (rc == 0)
		*ret = (struct esc_str){ plain, body.len };
	return rc;
}

int esc_key_derive(const struct esc_key *key, struct esc_str salt, struct esc_key *ret,
		   struct esc_err *err) {
	if (!HMAC(EVP_sha256(), salt.ptr, (int)salt.len, key->bytes, sizeof(key->bytes), ret->bytes,
		  NULL))
		return esc_fail(err, -EIO, "OpenSSL cannot derive a key");
	return 0;
}

bool esc_mac_is(const struct esc_mac *mac, struct esc_str text) {
	return text.len == ESC_MAC_LEN && CRYPTO_memcmp(mac->hex, text.ptr, ESC_MAC_LEN) == 0;
}

int esc_key_sign(const struct esc_key *key, struct esc_str message, struct esc_mac *ret,
		 struct esc_err *err) {
	unsigned char mac[sizeof(ret->hex) / 2];
	if (!HMAC(EVP_sha256(), key->bytes, sizeof(key->bytes), bytes_of(message), message.len, mac,
		  NULL))
		return esc_fail(err, -EIO, "OpenSSL cannot run HMAC-SHA-256");
	esc_hex(mac, sizeof(mac), ret->hex);
	return 0;
}
