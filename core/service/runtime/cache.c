#include "core/service/runtime/cache.h"

#include <stdlib.h>

#include "core/base/limits.h"
#include "core/base/thread.h"

enum {
	BYTES_MAX = 256 * ESC_MIB,
	/* This many items stay however large they are: one path needs a few at once. */
	ITEMS_MIN = 8,
	MISSES_MAX = 1024,
	TRY_AGAIN = 1,
};

void esc_cache_init(struct esc_cache *cache) {
	*cache = (struct esc_cache){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				     .loaded = PTHREAD_COND_INITIALIZER };
}

struct esc_cached *esc_cached_hold(struct esc_cached *item) {
	item->holders++;
	return item;
}

void esc_cached_release(struct esc_cached **item) {
	if (*item && atomic_fetch_sub(&(*item)->holders, 1) == 1) {
		if ((*item)->finish)
			(*item)->finish(*item);
		esc_arena_done(&(*item)->arena);
		free(*item);
	}
	*item = NULL;
}

static size_t size_of(const struct esc_cached *item) {
	return sizeof(*item) + item->key.len + item->owner.len + item->generation.len +
	       item->arena.size;
}

static void link_newest(struct esc_cache *cache, struct esc_cached *item) {
	item->older = cache->newest;
	item->newer = NULL;
	*(cache->newest ? &cache->newest->newer : &cache->oldest) = item;
	cache->newest = item;
}

static void unlink_item(struct esc_cache *cache, struct esc_cached *item) {
	*(item->older ? &item->older->newer : &cache->oldest) = item->newer;
	*(item->newer ? &item->newer->older : &cache->newest) = item->older;
}

/* Wiping a large item takes a while, so dropped items are released after the lock. */
#define DROPPED(name) ESC_AUTO(release_dropped) struct esc_cached *(name) = NULL

static void release_dropped(struct esc_cached **dropped) {
	for (struct esc_cached *item; (item = *dropped);) {
		*dropped = item->newer;
		esc_cached_release(&item);
	}
}

static void drop(struct esc_cache *cache, struct esc_cached *item, struct esc_cached **dropped) {
	cache->bytes -= size_of(item);
	cache->misses -= item->is_miss;
	esc_map_remove(&cache->items, item->key);
	unlink_item(cache, item);
	item->newer = *dropped;
	*dropped = item;
}

static struct esc_str copy_to(char **room, struct esc_str text) {
	struct esc_str copy = { *room, text.len };
	if (text.len)
		*room = mempcpy(*room, text.ptr, text.len);
	return copy;
}

static struct esc_cached *begin_load(struct esc_cache *cache, const struct esc_fetch *fetch) {
	struct esc_cached *item = calloc(1, sizeof(*item) + fetch->key.len + fetch->owner.len +
						    fetch->generation.len);
	if (!item)
		return NULL;
	item->serial = ++cache->serial;
	item->holders = 2; /* the cache and the loader */
	item->loading = true;
	char *room = item->text;
	item->key = copy_to(&room, fetch->key);
	item->owner = copy_to(&room, fetch->owner);
	item->generation = copy_to(&room, fetch->generation);
	if (esc_map_put(&cache->items, item->key, item) < 0) {
		free(item);
		return NULL;
	}
	link_newest(cache, item);
	return item;
}

static void drop_misses(struct esc_cache *cache, const struct esc_cached *spared,
			struct esc_cached **dropped) {
	for (struct esc_cached *item = cache->oldest, *next; item; item = next) {
		next = item->newer;
		if (!item->loading && item->is_miss && item != spared)
			drop(cache, item, dropped);
	}
}

static void end_load(struct esc_cache *cache, struct esc_cached *item, bool failed) {
	DROPPED(dropped);
	ESC_LOCKED(&cache->mutex);
	item->loading = false;
	item->failed = failed;
	cache->bytes += size_of(item);
	if (item->is_miss && cache->misses == MISSES_MAX)
		drop_misses(cache, item, &dropped);
	cache->misses += item->is_miss;
	if (item->failed || item->invalidated)
		drop(cache, item, &dropped);
	for (struct esc_cached *old = cache->oldest, *next;
	     old && cache->bytes > BYTES_MAX && cache->items.count > ITEMS_MIN; old = next) {
		next = old->newer;
		if (!old->loading && old != item)
			drop(cache, old, &dropped);
	}
	pthread_cond_broadcast(&cache->loaded);
}

static bool is_current(const struct esc_cached *item, const struct esc_fetch *fetch) {
	return esc_str_eq(item->generation, fetch->generation) &&
	       (!item->expires || item->expires >= esc_clock_monotonic());
}

/* Returns 0 with an item whose load has ended, 1 with one that the caller must load, or -errno. */
static int claim(struct esc_cache *cache, const struct esc_fetch *fetch, struct esc_cached **ret) {
	DROPPED(dropped);
	ESC_LOCKED(&cache->mutex);
	struct esc_cached *item = esc_map_get(&cache->items, fetch->key);
	if (fetch->blocking == ESC_NONBLOCKING &&
	    (!item || item->loading || !is_current(item, fetch)))
		return ESC_WOULD_BLOCK;
	/* Loads of one key never overlap, so a later serial is never older content. */
	while (item && item->loading &&
	       (item->invalidated || !esc_str_eq(item->generation, fetch->generation))) {
		pthread_cond_wait(&cache->loaded, &cache->mutex);
		item = esc_map_get(&cache->items, fetch->key);
	}
	if (item && !item->loading && fetch->blocking == ESC_BLOCKING && !is_current(item, fetch)) {
		drop(cache, item, &dropped);
		item = NULL;
	}
	if (!item) {
		*ret = begin_load(cache, fetch);
		return *ret ? 1 : -ENOMEM;
	}
	unlink_item(cache, item);
	link_newest(cache, item);
	item->holders++;
	/* If the item is invalidated from now on, it was still current during this call. */
	while (item->loading)
		pthread_cond_wait(&cache->loaded, &cache->mutex);
	*ret = item;
	return 0;
}

static int try_get(struct esc_cache *cache, const struct esc_fetch *fetch, struct esc_cached **ret,
		   struct esc_err *err) {
	struct esc_cached *item = NULL;
	int rc = claim(cache, fetch, &item);
	if (rc < 0)
		return rc == -ENOMEM ? esc_fail_memory(err) : rc;
	if (rc == 0 && item->failed) { /* someone else's load; this caller needs its own reason */
		esc_cached_release(&item);
		return TRY_AGAIN;
	}
	if (rc > 0) {
		if (fetch->content_size)
			item->content = esc_arena_array(&item->arena, 1, fetch->content_size);
		rc = item->arena.exhausted ? esc_fail_memory(err)
					   : fetch->load(fetch->context, item, err);
		if (rc == 0 && item->arena.exhausted)
			rc = esc_fail_memory(err);
		end_load(cache, item, rc < 0);
	}
	if (rc < 0)
		esc_cached_release(&item);
	else
		*ret = item;
	return rc;
}

int esc_cache_get(struct esc_cache *cache, const struct esc_fetch *fetch, struct esc_cached **ret,
		  struct esc_err *err) {
	int rc;
	do
		rc = try_get(cache, fetch, ret, err);
	while (rc == TRY_AGAIN);
	return rc;
}

struct esc_cached *esc_cache_find(struct esc_cache *cache, struct esc_str key) {
	ESC_LOCKED(&cache->mutex);
	struct esc_cached *item = esc_map_get(&cache->items, key);
	if (!item || item->loading)
		return NULL;
	unlink_item(cache, item);
	link_newest(cache, item);
	return esc_cached_hold(item);
}

void esc_cache_visit(struct esc_cache *cache, struct esc_str prefix,
		     void (*visit)(void *context, const struct esc_cached *item), void *context) {
	ESC_LOCKED(&cache->mutex);
	size_t cursor = 0;
	for (const struct esc_cached *item; (item = esc_map_next(&cache->items, &cursor));)
		if (!item->loading && item->key.len >= prefix.len &&
		    esc_str_eq(esc_str_slice(item->key, 0, prefix.len), prefix))
			visit(context, item);
}

int esc_cache_depend(struct esc_cache *cache, struct esc_str owner, struct esc_str name,
		     struct esc_err *err) {
	ESC_LOCKED(&cache->mutex);
	return esc_dependents_add(&cache->dependents, name, owner) < 0 ? esc_fail_memory(err) : 0;
}

bool esc_cache_invalidate(struct esc_cache *cache, const struct esc_changes *changes,
			  struct esc_name_set *owners) {
	DROPPED(dropped);
	ESC_LOCKED(&cache->mutex);
	bool everything = changes->everything;
	for (size_t i = 0; !everything && i < changes->names.count; i++)
		everything = esc_name_set_add(owners, changes->names.items[i]) < 0 ||
			     esc_dependents_take(&cache->dependents, changes->names.items[i],
						 owners) < 0;
	if (everything)
		esc_dependents_done(&cache->dependents);

	for (struct esc_cached *item = cache->oldest, *next; item; item = next) {
		next = item->newer;
		if (!everything && !esc_map_get(&owners->map, item->owner))
			continue;
		if (item->loading)
			item->invalidated = true;
		else
			drop(cache, item, &dropped);
	}
	return !everything;
}

void esc_cache_done(struct esc_cache *cache) {
	esc_cache_invalidate(cache, &(struct esc_changes){ .everything = true },
			     &(struct esc_name_set){ 0 });
	esc_map_done(&cache->items);
}
