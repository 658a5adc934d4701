/* Content hashes. Digests are plain values. The functions are thread-safe. */
#pragma once

#include "core/base/str.h"

/* The first half of a SHA-256: enough to tell contents apart. */
struct esc_digest {
	unsigned char bytes[16];
};

struct esc_digest esc_digest_of(struct esc_str bytes);

static inline bool esc_digest_eq(const struct esc_digest *a, const struct esc_digest *b) {
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}
