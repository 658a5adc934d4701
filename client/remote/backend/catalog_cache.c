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

void esc_atlas_clear(struct esc_atlas *atlas) {
	size_t cursor = 0;
	for (struct page *page; (page = esc_map_next(&atlas->pages, &cursor));) {
		page_clear(page);
		free(page);
	}
	esc_map_done(&atlas->pages);
}

static struct page *find(const struct esc_atlas *atlas, const struct esc_name *name) {
	return esc_map_get(&atlas->pages, esc_str_of(name->text));
}

static bool is_within(const struct page *page, int64_t age) {
	return page && page->heard && esc_clock_steady() - page->heard < age;
}

static int fetch(struct esc_desk *desk, struct page *page, struct esc_deadline deadline,
		 struct esc_err *err) {
	page->heard = esc_clock_steady();
	if (page->name.level == ESC_ROOT)
		return ESC_ASK(desk, list, &page->arena, &page->names, &page->count, err);
	page->record = ESC_NEW(&page->arena, struct esc_record, 1);
	return page->record ? ESC_ASK(desk, outline, &page->name, deadline, &page->arena,
				      page->record, err)
			    : esc_fail_memory(err);
}

/* Names that do not exist get no page, since anyone can ask for them without end. */
static void keep(struct esc_atlas *atlas, struct page *fresh) {
	struct page *page = find(atlas, &fresh->name);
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
		if (esc_map_put(&atlas->pages, esc_str_of(page->name.text), page) < 0) {
			free(page);
			return;
		}
	}
	*page = *fresh;
	fresh->arena = (struct esc_arena){ 0 };
}

/* Readers of one name ask in turn, so each would wait out all earlier time-outs. */
static int check_silence(const struct esc_atlas *atlas, int64_t now, struct esc_err *err) {
	return now < atlas->silent_until ? esc_fail(err, ESC_OUTAGE, "%s", atlas->silence.msg) : 0;
}

static void note_silence(struct esc_atlas *atlas, int64_t asked, int rc,
			 const struct esc_err *err) {
	if (rc == ESC_OUTAGE && esc_clock_steady() - asked > ESC_LINK_TIMEOUT / 2) {
		atlas->silent_until = esc_clock_steady() + AWAY_TIME;
		atlas->silence = *err;
	}
}

typedef void reader(const struct page *page, void *context);

static int consult(struct esc_atlas *atlas, const struct esc_name *name, int64_t life, reader *read,
		   void *context, struct esc_err *err) {
	ESC_AUTO(page_clear) struct page fresh = { .name = *name };
	ESC_LOCKED(&atlas->mutex);
	const struct page *known = find(atlas, name);
	bool may_stand_in = is_within(known, atlas->grace);
	if (is_within(known, life) || (may_stand_in && esc_clock_steady() < atlas->away_until)) {
		read(known, context);
		return 0;
	}
	int64_t asked = esc_clock_steady();
	int rc = may_stand_in ? 0 : check_silence(atlas, asked, err);
	if (rc != 0)
		return rc;
	uint64_t doubts = atlas->doubts;
	fresh.flushed = known ? known->flushed : atlas->flushed;
	pthread_mutex_unlock(&atlas->mutex);
	rc = fetch(atlas->desk, &fresh,
		   (struct esc_deadline){ may_stand_in ? esc_clock_steady() + BRIEF_WAIT : 0 },
		   err);
	pthread_mutex_lock(&atlas->mutex);

	atlas->failure = rc == ESC_OUTAGE || rc == -EKEYREJECTED ? rc : 0;
	note_silence(atlas, asked, rc, err);
	struct page *page = find(atlas, name);
	if (rc == 0) {
		read(&fresh, context);
		if (doubts == atlas->doubts) /* or it may be from before that change */
			keep(atlas, &fresh);
		else if (page && fresh.record && !fresh.record->exists)
			page_clear(page);
	} else if (rc == -EKEYREJECTED) { /* the token is refused, whatever it asks for */
		atlas->doubts++;
		atlas->flushed++;
		esc_atlas_clear(atlas);
	} else if (rc == ESC_OUTAGE && is_within(page, atlas->grace)) {
		atlas->away_until = esc_clock_steady() + AWAY_TIME;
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

int esc_atlas_outline(struct esc_atlas *atlas, const struct esc_name *name, struct esc_arena *arena,
		      struct esc_record *ret, struct esc_err *err) {
	int rc = consult(atlas, name, 0, copy_outline, &(struct outlining){ arena, ret }, err);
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

int esc_atlas_children(struct esc_atlas *atlas, const struct esc_name *name,
		       struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	int rc = consult(atlas, &(struct esc_name){ 0 }, atlas->list_life, add_children,
			 &(struct listing){ .parent = name, .arena = arena, .children = ret }, err);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

int esc_atlas_exists(struct esc_atlas *atlas, const struct esc_name *name, struct esc_err *err) {
	ESC_LOCKED(&atlas->mutex);
	int64_t asked = esc_clock_steady();
	int rc = check_silence(atlas, asked, err);
	if (rc != 0)
		return rc;
	pthread_mutex_unlock(&atlas->mutex);
	rc = ESC_ASK(atlas->desk, exists, name, err);
	pthread_mutex_lock(&atlas->mutex);
	note_silence(atlas, asked, rc, err);
	return rc;
}

void esc_atlas_doubt(struct esc_atlas *atlas, const struct esc_news *news) {
	if (!news->everything && !news->names.count)
		return;
	ESC_LOCKED(&atlas->mutex);
	atlas->doubts++;
	atlas->flushed++;
	if (news->everything)
		esc_atlas_clear(atlas);
	for (size_t i = 0; i <= news->names.count; i++) {
		struct page *page =
			esc_map_get(&atlas->pages, i ? news->names.items[i - 1] : ESC_STR(""));
		if (page) {
			page_clear(page);
			page->flushed = atlas->flushed;
		}
	}
}
