/* The server's last answers about which environments exist, which stand in for it through an
 * outage. Results are copied to the caller's arena. Threads may share the cache. */
#pragma once

#include "core/service/ops.h"

struct esc_catalog_cache {
	struct esc_conn *conn;
	_Atomic int64_t list_ttl; /* how long the list of environments is reused */
	_Atomic int64_t grace;    /* how long after it was fetched an answer may stand in */

	pthread_mutex_t mutex;
	struct esc_map
		entries; /* by name: an environment's outline, or the list under the root's name */
	int64_t away_until;   /* until then, what is cached is not asked for again */
	int64_t silent_until; /* until then, nothing else is asked for either */
	struct esc_err silence;
	int64_t flushed; /* of any environment that has no entry */
	uint64_t invalidations;
	atomic_int failure; /* as in struct esc_backend_health */
};

/* Frees all entries, and leaves the cache ready for use. It takes no lock. */
void esc_catalog_cache_clear(struct esc_catalog_cache *cache);

/* The server's outline of an environment. Its `flushed` grows with each invalidation. */
int esc_catalog_cache_outline(struct esc_catalog_cache *cache, const struct esc_name *name,
			      struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
/* Adds the last part of each name one level down that is, or leads to, an environment. */
int esc_catalog_cache_children(struct esc_catalog_cache *cache, const struct esc_name *name,
			       struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
/* Asks the server whether a name exists. The answer is not cached. */
int esc_catalog_cache_exists(struct esc_catalog_cache *cache, const struct esc_name *name,
			     struct esc_err *err);
/* Drops the changed names, which also ends the sessions that are open on them. */
void esc_catalog_cache_invalidate(struct esc_catalog_cache *cache,
				  const struct esc_changes *changes);
