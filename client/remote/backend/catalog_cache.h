/* What a service last said that it holds, which stands in for it through an outage. Threads may
 * share it. */
#pragma once

#include "core/service/conn.h"

struct esc_catalog_cache {
	struct esc_conn *conn;
	_Atomic int64_t list_life; /* how long the list of environments is reused */
	_Atomic int64_t grace;     /* how long after it was heard a thing may stand in */

	pthread_mutex_t mutex;
	struct esc_map pages; /* by name: an environment's outline, or the list under the root's */
	int64_t away_until;   /* before this, what is known is not asked for again */
	int64_t silent_until; /* and before this, nor is anything else */
	struct esc_err silence;
	int64_t flushed; /* of any environment that has no page */
	uint64_t doubts;
	atomic_int failure; /* as a source says it */
};

/* Frees all that it holds, and leaves it ready for use. It takes no lock. */
void esc_catalog_cache_clear(struct esc_catalog_cache *catalog_cache);

/* As the desk's `outline`. Its `flushed` grows with each doubt. */
int esc_catalog_cache_outline(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			      struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
/* Adds the last part of each name one level down that is, or leads to, an environment. */
int esc_catalog_cache_children(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			       struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
/* As the desk's `exists`. The answer is not kept. */
int esc_catalog_cache_exists(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			     struct esc_err *err);
/* Forgets what the news is about, and with it the sessions that are open on that. */
void esc_catalog_cache_invalidate(struct esc_catalog_cache *catalog_cache,
				  const struct esc_changes *changes);
