#include "core/base/digest.h"

/* OpenSSL's low-level interface allocates nothing, so unlike EVP it cannot fail. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

struct esc_digest esc_digest_of(struct esc_str bytes) {
	SHA256_CTX state;
	unsigned char full[SHA256_DIGEST_LENGTH];
	SHA256_Init(&state);
	SHA256_Update(&state, bytes.ptr, bytes.len);
	SHA256_Final(full, &state);
	explicit_bzero(&state, sizeof(state));

	struct esc_digest digest;
	memcpy(digest.bytes, full, sizeof(digest.bytes));
	return digest;
}
