/* A cache of the keys that a key service has unwrapped, bounded in time and number. It owns copies
 * of them, in locked memory. Start it as { PTHREAD_MUTEX_INITIALIZER }. Threads may share it. */
#pragma once

#include <pthread.h>

#include "core/keys/key.h"

enum {
	ESC_CACHED_KEYS_MAX = 1024
};

struct esc_keycache {
	pthread_mutex_t mutex;
	struct esc_cached_key *keys; /* NULL until the first put */
};

bool esc_keycache_get(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret);
/* A full cache drops the key that expires first. Times are on the steady clock. */
void esc_keycache_put(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      const struct esc_key *key, int64_t expires);
/* Wipes the keys that have expired by `time`. */
void esc_keycache_expire(struct esc_keycache *cache, int64_t time);
void esc_keycache_done(struct esc_keycache *cache);
