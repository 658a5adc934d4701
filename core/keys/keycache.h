/* Keys that a service has unwrapped, in locked memory, for a bounded time and number.
 * Start it as { PTHREAD_MUTEX_INITIALIZER }. Threads may share it. */
#pragma once

#include <pthread.h>

#include "core/keys/key.h"

enum {
	ESC_CACHED_KEYS_MAX = 1024
};

struct esc_keycache {
	pthread_mutex_t mutex;
	struct esc_cached_key *keys; /* NULL until there is one */
};

bool esc_keycache_get(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret);
/* If there is no room, it replaces the one that expires first. The time is on the steady clock. */
void esc_keycache_put(struct esc_keycache *cache, struct esc_str purpose, struct esc_str wrapped,
		      const struct esc_key *key, int64_t expires);
/* Wipes the keys that expire by then. */
void esc_keycache_expire(struct esc_keycache *cache, int64_t time);
void esc_keycache_done(struct esc_keycache *cache);
