/* A cache of what has been read or evaluated. An item stays until the name that it belongs to
 * changes, or room is needed. Items are reference-counted: release each one that a call returns.
 * Threads may share a cache, and those that want the same item share one load. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/base/arena.h"
#include "core/base/err.h"
#include "core/model/repository.h"
#include "core/service/runtime/dependents.h"

/* Whether a call may touch the store or evaluate. If not, it returns ESC_WOULD_BLOCK instead. */
enum esc_blocking {
	ESC_NONBLOCKING,
	ESC_BLOCKING
};

/* Immutable once loaded, and valid for as long as it is held. */
struct esc_cached {
	struct esc_arena arena;
	void *content;
	uint64_t serial; /* higher for a later load */
	int64_t expires; /* on the steady clock; 0 if only a change ends it */
	bool is_miss;    /* anyone can cause misses at will, so few are kept */
	void (*finish)(struct esc_cached *item); /* frees what is not in the arena; may be NULL */

	/* Private to the cache. */
	atomic_size_t holders;
	bool loading, invalidated, failed;
	struct esc_cached *older, *newer;
	struct esc_str key, owner, generation;
	char text[];
};

#define ESC_HELD(name) ESC_AUTO(esc_cached_release) struct esc_cached *(name) = NULL

struct esc_cache {
	pthread_mutex_t mutex;
	pthread_cond_t loaded;
	struct esc_map items;
	struct esc_cached *oldest, *newest;
	size_t bytes, misses;
	uint64_t serial;
	struct esc_dependents dependents;
};

struct esc_fetch {
	struct esc_str key;
	struct esc_str owner; /* the name whose change invalidates the item */
	enum esc_blocking blocking;
	size_t content_size; /* if not 0, `load` finds zeroed content of this size in the item */
	/* Fills in the content, from the item's arena. A failure is not kept. */
	int (*load)(void *context, struct esc_cached *item, struct esc_err *err);
	void *context;
	struct esc_str generation; /* an item of another generation is replaced */
};

void esc_cache_init(struct esc_cache *cache);
void esc_cache_done(struct esc_cache *cache);

int esc_cache_get(struct esc_cache *cache, const struct esc_fetch *fetch, struct esc_cached **ret,
		  struct esc_err *err);
/* The item that is loaded under the key, of any generation, or NULL. It never waits. */
struct esc_cached *esc_cache_find(struct esc_cache *cache, struct esc_str key);
/* Visits the loaded items whose keys have that prefix. The visitor must not use the cache. */
void esc_cache_visit(struct esc_cache *cache, struct esc_str prefix,
		     void (*visit)(void *context, const struct esc_cached *item), void *context);
struct esc_cached *esc_cached_hold(struct esc_cached *item);
/* Accepts NULL, and leaves it. */
void esc_cached_release(struct esc_cached **item);

/* Makes the next change of `name` invalidate the items of `owner`. Call it before reading `name`.
 */
int esc_cache_depend(struct esc_cache *cache, struct esc_str owner, struct esc_str name,
		     struct esc_err *err);
/* Drops the items that the changes invalidate, and adds their owners to the set. False if that
 * was everything. */
bool esc_cache_invalidate(struct esc_cache *cache, const struct esc_changes *changes,
			  struct esc_name_set *owners);
