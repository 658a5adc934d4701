#include "core/keys/keycache.h"

#include "core/base/digest.h"
#include "core/base/lock.h"
#include "core/base/secure.h"

struct esc_cached_key {
	struct esc_digest purpose, wrapped;
	int64_t expires; /* 0 in a free slot */
	struct esc_key key;
};

#define CACHE_BYTES (ESC_CACHED_KEYS_MAX * sizeof(struct esc_cached_key))

bool esc_keycache_get(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret) {
	ESC_LOCKED(&cache->mutex);
	if (!cache->keys)
		return false;
	const struct esc_digest of_purpose = esc_digest_of(purpose),
				of_wrapped = esc_digest_of(wrapped);
	int64_t now = esc_clock_steady();
	for (size_t i = 0; i < ESC_CACHED_KEYS_MAX; i++) {
		const struct esc_cached_key *it = &cache->keys[i];
		if (it->expires > now && esc_digest_eq(&it->wrapped, &of_wrapped) &&
		    esc_digest_eq(&it->purpose, &of_purpose)) {
			*ret = it->key;
			return true;
		}
	}
	return false;
}

void esc_keycache_put(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      const struct esc_key *key, int64_t expires) {
	ESC_LOCKED(&cache->mutex);
	if (!cache->keys) {
		cache->keys = esc_secure_alloc(CACHE_BYTES);
		if (!cache->keys)
			return;
		memset(cache->keys, 0, CACHE_BYTES);
	}
	struct esc_cached_key *slot = cache->keys;
	for (size_t i = 1; i < ESC_CACHED_KEYS_MAX; i++)
		if (cache->keys[i].expires < slot->expires)
			slot = &cache->keys[i];
	*slot = (struct esc_cached_key){ .purpose = esc_digest_of(purpose),
					 .wrapped = esc_digest_of(wrapped),
					 .expires = expires };
	slot->key = *key;
}

void esc_keycache_expire(struct esc_keycache *cache, int64_t time) {
	ESC_LOCKED(&cache->mutex);
	for (size_t i = 0; cache->keys && i < ESC_CACHED_KEYS_MAX; i++)
		if (cache->keys[i].expires <= time)
			explicit_bzero(&cache->keys[i], sizeof(cache->keys[i]));
}

void esc_keycache_done(struct esc_keycache *cache) {
	esc_secure_free(cache->keys, CACHE_BYTES);
	cache->keys = NULL;
}
