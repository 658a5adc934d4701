#include "client/remote/backend/catalog_cache.h"

#include <stdlib.h>

#include "client/remote/endpoint.h"
#include "core/base/thread.h"

/* With an earlier answer to fall back on, a reader waits this long and the next ones not at all. */
#define BRIEF_WAIT (2 * ESC_SECOND)
#define AWAY_TIME (5 * ESC_SECOND)

struct entry {
	struct esc_name name;
	int64_t fetched; /* on the steady clock; 0 if it has nothing to give */
	int64_t flushed;
	struct esc_arena arena;
	struct esc_record *record;
	struct esc_name *names;
	size_t count;
};

static void entry_clear(struct entry *entry) {
	esc_arena_done(&entry->arena);
	*entry = (struct entry){ .name = entry->name, .flushed = entry->flushed };
}

void esc_catalog_cache_clear(struct esc_catalog_cache *cache) {
	size_t cursor = 0;
	for (struct entry *entry; (entry = esc_map_next(&cache->entries, &cursor));) {
		entry_clear(entry);
		free(entry);
	}
	esc_map_done(&cache->entries);
}

static struct entry *find(const struct esc_catalog_cache *cache, const struct esc_name *name) {
	return esc_map_get(&cache->entries, esc_str_of(name->text));
}

static bool is_within(const struct entry *entry, int64_t age) {
	return entry && entry->fetched && esc_clock_monotonic() - entry->fetched < age;
}

static int fetch(struct esc_conn *conn, struct entry *entry, struct esc_deadline deadline,
		 struct esc_err *err) {
	entry->fetched = esc_clock_monotonic();
	if (entry->name.level == ESC_ROOT) {
		struct esc_env_list list;
		int rc = ESC_CALL(conn, esc_list_op, NULL, &list, .arena = &entry->arena,
				  .err = err);
		entry->names = list.items;
		entry->count = list.count;
		return rc;
	}
	entry->record = ESC_NEW(&entry->arena, struct esc_record, 1);
	return entry->record ? ESC_CALL(conn, esc_outline_op, &entry->name, entry->record,
					.arena = &entry->arena, .deadline = deadline, .err = err)
			     : esc_fail_memory(err);
}

/* Names that do not exist get no entry, since anyone can ask for any number of them. */
static void keep(struct esc_catalog_cache *cache, struct entry *fresh) {
	struct entry *entry = find(cache, &fresh->name);
	if (entry && entry->fetched > fresh->fetched)
		return;
	if (entry) {
		entry_clear(entry);
	} else {
		bool exists = !fresh->record || fresh->record->exists;
		entry = exists ? malloc(sizeof(*entry)) : NULL;
		if (!entry)
			return;
		entry->name = fresh->name;
		if (esc_map_put(&cache->entries, esc_str_of(entry->name.text), entry) < 0) {
			free(entry);
			return;
		}
	}
	*entry = *fresh;
	fresh->arena = (struct esc_arena){ 0 };
}

/* Fails at once after a recent time-out. Readers of one name ask in turn, so each would
 * otherwise wait out all earlier time-outs. */
static int check_silence(const struct esc_catalog_cache *cache, int64_t now, struct esc_err *err) {
	return now < cache->silent_until ? esc_fail(err, ESC_OUTAGE, "%s", cache->silence.msg) : 0;
}

static void note_silence(struct esc_catalog_cache *cache, int64_t asked, int rc,
			 const struct esc_err *err) {
	if (rc == ESC_OUTAGE && esc_clock_monotonic() - asked > ESC_ENDPOINT_TIMEOUT / 2) {
		cache->silent_until = esc_clock_monotonic() + AWAY_TIME;
		cache->silence = *err;
	}
}

typedef void reader(const struct entry *entry, void *context);

static int read_or_fetch(struct esc_catalog_cache *cache, const struct esc_name *name, int64_t life,
			 reader *read, void *context, struct esc_err *err) {
	ESC_AUTO(entry_clear) struct entry fresh = { .name = *name };
	ESC_LOCKED(&cache->mutex);
	const struct entry *known = find(cache, name);
	bool may_stand_in = is_within(known, cache->grace);
	if (is_within(known, life) || (may_stand_in && esc_clock_monotonic() < cache->away_until)) {
		read(known, context);
		return 0;
	}
	int64_t asked = esc_clock_monotonic();
	int rc = may_stand_in ? 0 : check_silence(cache, asked, err);
	if (rc != 0)
		return rc;
	uint64_t invalidations = cache->invalidations;
	fresh.flushed = known ? known->flushed : cache->flushed;
	pthread_mutex_unlock(&cache->mutex);
	rc = fetch(cache->conn, &fresh,
		   (struct esc_deadline){ may_stand_in ? esc_clock_monotonic() + BRIEF_WAIT : 0 },
		   err);
	pthread_mutex_lock(&cache->mutex);

	cache->failure = rc == ESC_OUTAGE || rc == -EKEYREJECTED ? rc : 0;
	note_silence(cache, asked, rc, err);
	struct entry *entry = find(cache, name);
	if (rc == 0) {
		read(&fresh, context);
		if (invalidations == cache->invalidations) /* else it may predate the change */
			keep(cache, &fresh);
		else if (entry && fresh.record && !fresh.record->exists)
			entry_clear(entry);
	} else if (rc == -EKEYREJECTED) { /* the token is refused, whatever it asks for */
		cache->invalidations++;
		cache->flushed++;
		esc_catalog_cache_clear(cache);
	} else if (rc == ESC_OUTAGE && is_within(entry, cache->grace)) {
		cache->away_until = esc_clock_monotonic() + AWAY_TIME;
		esc_err_clear(err);
		read(entry, context);
		return 0;
	} else if (rc != ESC_OUTAGE && entry) { /* a refusal */
		entry_clear(entry);
	}
	return rc;
}

struct outline_copy {
	struct esc_arena *arena;
	struct esc_record *copy;
};

static void copy_outline(const struct entry *entry, void *context) {
	struct esc_arena *arena = ((struct outline_copy *)context)->arena;
	struct esc_record *copy = ((struct outline_copy *)context)->copy;
	const struct esc_record *record = entry->record;
	*copy = (struct esc_record){ .name = entry->name,
				     .exists = record->exists,
				     .was_deleted = record->was_deleted,
				     .id = record->id,
				     .created = record->created,
				     .modified = record->modified,
				     .latest = record->latest,
				     .history_readable = record->history_readable,
				     .has_damaged_tag = record->has_damaged_tag,
				     .flushed = entry->flushed };
	for (size_t i = 0; i < record->tag_count; i++) {
		struct esc_tag tag = record->tags[i];
		tag.name = esc_arena_copy(arena, tag.name);
		ESC_APPEND(arena, copy->tags, copy->tag_count, tag);
	}
	for (size_t i = 0; i < record->retraction_count; i++) {
		struct esc_retraction retraction = record->retractions[i];
		retraction.reason = esc_arena_copy(arena, retraction.reason);
		ESC_APPEND(arena, copy->retractions, copy->retraction_count, retraction);
	}
}

int esc_catalog_cache_outline(struct esc_catalog_cache *cache, const struct esc_name *name,
			      struct esc_arena *arena, struct esc_record *ret,
			      struct esc_err *err) {
	int rc = read_or_fetch(cache, name, 0, copy_outline, &(struct outline_copy){ arena, ret },
			       err);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

struct listing {
	const struct esc_name *parent;
	struct esc_arena *arena;
	struct esc_names *children;
};

static void add_children(const struct entry *entry, void *context) {
	const struct listing *listing = context;
	enum esc_level level = listing->parent->level;
	struct esc_name last = { 0 };
	for (size_t i = 0; i < entry->count; i++) {
		struct esc_name parent = esc_name_ancestor(&entry->names[i], level);
		struct esc_name child = esc_name_ancestor(&entry->names[i], level + 1);
		if (!esc_name_eq(&parent, listing->parent) || esc_name_eq(&child, &last))
			continue;
		ESC_APPEND(listing->arena, listing->children->items, listing->children->count,
			   esc_arena_copy(listing->arena,
					  esc_str_of(esc_name_from(&child, level + 1))));
		last = child;
	}
}

int esc_catalog_cache_children(struct esc_catalog_cache *cache, const struct esc_name *name,
			       struct esc_arena *arena, struct esc_names *ret,
			       struct esc_err *err) {
	int rc = read_or_fetch(cache, &(struct esc_name){ 0 }, cache->list_ttl, add_children,
			       &(struct listing){ .parent = name, .arena = arena, .children = ret },
			       err);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

int esc_catalog_cache_exists(struct esc_catalog_cache *cache, const struct esc_name *name,
			     struct esc_err *err) {
	ESC_LOCKED(&cache->mutex);
	int64_t asked = esc_clock_monotonic();
	int rc = check_silence(cache, asked, err);
	if (rc != 0)
		return rc;
	pthread_mutex_unlock(&cache->mutex);
	bool exists;
	rc = ESC_CALL(cache->conn, esc_exists_op, name, &exists, .err = err);
	pthread_mutex_lock(&cache->mutex);
	note_silence(cache, asked, rc, err);
	return rc < 0 ? rc : exists;
}

void esc_catalog_cache_invalidate(struct esc_catalog_cache *cache,
				  const struct esc_changes *changes) {
	if (!changes->everything && !changes->names.count)
		return;
	ESC_LOCKED(&cache->mutex);
	cache->invalidations++;
	cache->flushed++;
	if (changes->everything)
		esc_catalog_cache_clear(cache);
	for (size_t i = 0; i <= changes->names.count; i++) {
		struct entry *entry =
			esc_map_get(&cache->entries, i ? changes->names.items[i - 1] : ESC_STR(""));
		if (entry) {
			entry_clear(entry);
			entry->flushed = cache->flushed;
		}
	}
}
