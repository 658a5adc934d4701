#include "core/lang/parse/envelope.h"

#include <endian.h>

#include "core/base/encoding.h"

/* An envelope is the header, the payload, and a big-endian CRC-32 of both. */
#define MAGIC "escx"
#define HEADER MAGIC "\0\0\0\1"

enum {
	HEADER_BYTES = sizeof(HEADER) - 1,
	CHECKSUM_BYTES = sizeof(uint32_t),
	ENVELOPE_BYTES_MIN = 16,
};

static uint32_t checksum(const char *bytes, size_t len) {
	uint32_t crc = UINT32_MAX;
	for (size_t i = 0; i < len; i++) {
		crc ^= (unsigned char)bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return htobe32(~crc);
}

int esc_envelope_seal(const struct esc_cipher *cipher, struct esc_arena *arena,
		      struct esc_str plaintext, struct esc_str *ret_text, struct esc_err *err) {
	if (!cipher)
		return esc_fail(err, -ENOKEY, "there is no key to encrypt a secret with");
	struct esc_str payload;
	int rc = cipher->encrypt(cipher, arena, plaintext, &payload);
	if (rc < 0)
		return esc_fail(err, rc, "cannot encrypt a secret: %s", esc_strerror(rc));

	size_t len = HEADER_BYTES + payload.len;
	if (len + CHECKSUM_BYTES < ENVELOPE_BYTES_MIN)
		return esc_fail(err, -EINVAL, "the cipher's output is too short for an envelope");
	char *envelope = esc_arena_chars(arena, len + CHECKSUM_BYTES);
	if (!envelope)
		return esc_fail_memory(err);
	memcpy(mempcpy(envelope, HEADER, HEADER_BYTES), payload.ptr, payload.len);
	uint32_t sum = checksum(envelope, len);
	memcpy(envelope + len, &sum, sizeof(sum));

	struct esc_str text =
		esc_base64_encode(arena, (struct esc_str){ envelope, len + CHECKSUM_BYTES });
	if (arena->exhausted)
		return esc_fail_memory(err);
	*ret_text = text;
	return 0;
}

const char *esc_envelope_unwrap(struct esc_arena *arena, struct esc_str text,
				struct esc_str *ret_payload) {
	struct esc_str envelope;
	if (!esc_base64_decode(arena, text, &envelope))
		return "it is not base64";
	if (envelope.len < ENVELOPE_BYTES_MIN)
		return "it is too short";
	if (!esc_str_starts(envelope, MAGIC))
		return "it is not an " MAGIC " envelope";
	if (memcmp(envelope.ptr, HEADER, HEADER_BYTES) != 0)
		return "its version is not supported";

	size_t len = envelope.len - CHECKSUM_BYTES;
	uint32_t sum = checksum(envelope.ptr, len);
	if (memcmp(envelope.ptr + len, &sum, sizeof(sum)) != 0)
		return "its checksum is wrong";
	*ret_payload = esc_str_slice(envelope, HEADER_BYTES, len);
	return NULL;
}

bool esc_decrypt(const struct esc_cipher *cipher, struct esc_str payload,
		 const struct esc_place *place, struct esc_diagnostics *diagnostics,
		 struct esc_str *ret) {
	if (!cipher)
		esc_error(diagnostics, place, "cannot decrypt this secret: there is no key");
	else if (cipher->decrypt(cipher, diagnostics->arena, payload, ret) < 0)
		esc_error(diagnostics, place,
			  "cannot decrypt this secret: it is damaged, or from another environment; "
			  "if it is from Pulumi Cloud, copy the environment with `escfs migrate`");
	else
		return true;
	return false;
}
