#include "client/remote/backend/catalog_cache.h"

#include <stdlib.h>

#include "client/remote/endpoint.h"
#include "core/base/lock.h"

/* With an earlier answer to fall back on, a reader waits this long and the next ones not at all. */
#define BRIEF_WAIT (2 * ESC_SECOND)
#define AWAY_TIME (5 * ESC_SECOND)

struct page {
	struct esc_name name;
	int64_t heard; /* on the steady clock; 0 if it has nothing to give */
	int64_t flushed;
	struct esc_arena arena;
	struct esc_record *record;
	struct esc_name *names;
	size_t count;
};

static void page_clear(struct page *page) {
	esc_arena_done(&page->arena);
	*page = (struct page){ .name = page->name, .flushed = page->flushed };
}

void esc_catalog_cache_clear(struct esc_catalog_cache *catalog_cache) {
	size_t cursor = 0;
	for (struct page *page; (page = esc_map_next(&catalog_cache->pages, &cursor));) {
		page_clear(page);
		free(page);
	}
	esc_map_done(&catalog_cache->pages);
}

static struct page *find(const struct esc_catalog_cache *catalog_cache,
			 const struct esc_name *name) {
	return esc_map_get(&catalog_cache->pages, esc_str_of(name->text));
}

static bool is_within(const struct page *page, int64_t age) {
	return page && page->heard && esc_clock_steady() - page->heard < age;
}

static int fetch(struct esc_conn *conn, struct page *page, struct esc_deadline deadline,
		 struct esc_err *err) {
	page->heard = esc_clock_steady();
	if (page->name.level == ESC_ROOT)
		return ESC_ASK(conn, list, &page->arena, &page->names, &page->count, err);
	page->record = ESC_NEW(&page->arena, struct esc_record, 1);
	return page->record ? ESC_ASK(conn, outline, &page->name, deadline, &page->arena,
				      page->record, err)
			    : esc_fail_memory(err);
}

/* Names that do not exist get no page, since anyone can ask for them without end. */
static void keep(struct esc_catalog_cache *catalog_cache, struct page *fresh) {
	struct page *page = find(catalog_cache, &fresh->name);
	if (page && page->heard > fresh->heard)
		return;
	if (page) {
		page_clear(page);
	} else {
		bool exists = !fresh->record || fresh->record->exists;
		page = exists ? malloc(sizeof(*page)) : NULL;
		if (!page)
			return;
		page->name = fresh->name;
		if (esc_map_put(&catalog_cache->pages, esc_str_of(page->name.text), page) < 0) {
			free(page);
			return;
		}
	}
	*page = *fresh;
	fresh->arena = (struct esc_arena){ 0 };
}

/* Readers of one name ask in turn, so each would wait out all earlier time-outs. */
static int check_silence(const struct esc_catalog_cache *catalog_cache, int64_t now,
			 struct esc_err *err) {
	return now < catalog_cache->silent_until
		       ? esc_fail(err, ESC_OUTAGE, "%s", catalog_cache->silence.msg)
		       : 0;
}

static void note_silence(struct esc_catalog_cache *catalog_cache, int64_t asked, int rc,
			 const struct esc_err *err) {
	if (rc == ESC_OUTAGE && esc_clock_steady() - asked > ESC_ENDPOINT_TIMEOUT / 2) {
		catalog_cache->silent_until = esc_clock_steady() + AWAY_TIME;
		catalog_cache->silence = *err;
	}
}

typedef void reader(const struct page *page, void *context);

static int consult(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
		   int64_t life, reader *read, void *context, struct esc_err *err) {
	ESC_AUTO(page_clear) struct page fresh = { .name = *name };
	ESC_LOCKED(&catalog_cache->mutex);
	const struct page *known = find(catalog_cache, name);
	bool may_stand_in = is_within(known, catalog_cache->grace);
	if (is_within(known, life) ||
	    (may_stand_in && esc_clock_steady() < catalog_cache->away_until)) {
		read(known, context);
		return 0;
	}
	int64_t asked = esc_clock_steady();
	int rc = may_stand_in ? 0 : check_silence(catalog_cache, asked, err);
	if (rc != 0)
		return rc;
	uint64_t doubts = catalog_cache->doubts;
	fresh.flushed = known ? known->flushed : catalog_cache->flushed;
	pthread_mutex_unlock(&catalog_cache->mutex);
	rc = fetch(catalog_cache->conn, &fresh,
		   (struct esc_deadline){ may_stand_in ? esc_clock_steady() + BRIEF_WAIT : 0 },
		   err);
	pthread_mutex_lock(&catalog_cache->mutex);

	catalog_cache->failure = rc == ESC_OUTAGE || rc == -EKEYREJECTED ? rc : 0;
	note_silence(catalog_cache, asked, rc, err);
	struct page *page = find(catalog_cache, name);
	if (rc == 0) {
		read(&fresh, context);
		if (doubts == catalog_cache->doubts) /* or it may be from before that change */
			keep(catalog_cache, &fresh);
		else if (page && fresh.record && !fresh.record->exists)
			page_clear(page);
	} else if (rc == -EKEYREJECTED) { /* the token is refused, whatever it asks for */
		catalog_cache->doubts++;
		catalog_cache->flushed++;
		esc_catalog_cache_clear(catalog_cache);
	} else if (rc == ESC_OUTAGE && is_within(page, catalog_cache->grace)) {
		catalog_cache->away_until = esc_clock_steady() + AWAY_TIME;
		esc_err_clear(err);
		read(page, context);
		return 0;
	} else if (rc != ESC_OUTAGE && page) { /* a refusal */
		page_clear(page);
	}
	return rc;
}

struct outlining {
	struct esc_arena *arena;
	struct esc_record *copy;
};

static void copy_outline(const struct page *page, void *context) {
	struct esc_arena *arena = ((struct outlining *)context)->arena;
	struct esc_record *copy = ((struct outlining *)context)->copy;
	const struct esc_record *record = page->record;
	*copy = (struct esc_record){ .name = page->name,
				     .exists = record->exists,
				     .was_deleted = record->was_deleted,
				     .id = record->id,
				     .created = record->created,
				     .modified = record->modified,
				     .latest = record->latest,
				     .history_readable = record->history_readable,
				     .has_damaged_tag = record->has_damaged_tag,
				     .flushed = page->flushed };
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

int esc_catalog_cache_outline(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			      struct esc_arena *arena, struct esc_record *ret,
			      struct esc_err *err) {
	int rc = consult(catalog_cache, name, 0, copy_outline, &(struct outlining){ arena, ret },
			 err);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

struct listing {
	const struct esc_name *parent;
	struct esc_arena *arena;
	struct esc_names *children;
};

static void add_children(const struct page *page, void *context) {
	const struct listing *listing = context;
	enum esc_level level = listing->parent->level;
	struct esc_name last = { 0 };
	for (size_t i = 0; i < page->count; i++) {
		struct esc_name parent = esc_name_ancestor(&page->names[i], level);
		struct esc_name child = esc_name_ancestor(&page->names[i], level + 1);
		if (!esc_name_eq(&parent, listing->parent) || esc_name_eq(&child, &last))
			continue;
		ESC_APPEND(listing->arena, listing->children->items, listing->children->count,
			   esc_arena_copy(listing->arena,
					  esc_str_of(esc_name_from(&child, level + 1))));
		last = child;
	}
}

int esc_catalog_cache_children(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			       struct esc_arena *arena, struct esc_names *ret,
			       struct esc_err *err) {
	int rc = consult(catalog_cache, &(struct esc_name){ 0 }, catalog_cache->list_life,
			 add_children,
			 &(struct listing){ .parent = name, .arena = arena, .children = ret }, err);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

int esc_catalog_cache_exists(struct esc_catalog_cache *catalog_cache, const struct esc_name *name,
			     struct esc_err *err) {
	ESC_LOCKED(&catalog_cache->mutex);
	int64_t asked = esc_clock_steady();
	int rc = check_silence(catalog_cache, asked, err);
	if (rc != 0)
		return rc;
	pthread_mutex_unlock(&catalog_cache->mutex);
	rc = ESC_ASK(catalog_cache->conn, exists, name, err);
	pthread_mutex_lock(&catalog_cache->mutex);
	note_silence(catalog_cache, asked, rc, err);
	return rc;
}

void esc_catalog_cache_invalidate(struct esc_catalog_cache *catalog_cache,
				  const struct esc_changes *changes) {
	if (!changes->everything && !changes->names.count)
		return;
	ESC_LOCKED(&catalog_cache->mutex);
	catalog_cache->doubts++;
	catalog_cache->flushed++;
	if (changes->everything)
		esc_catalog_cache_clear(catalog_cache);
	for (size_t i = 0; i <= changes->names.count; i++) {
		struct page *page = esc_map_get(&catalog_cache->pages,
						i ? changes->names.items[i - 1] : ESC_STR(""));
		if (page) {
			page_clear(page);
			page->flushed = catalog_cache->flushed;
		}
	}
}
