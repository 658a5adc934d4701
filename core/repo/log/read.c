/* Reads the audit log. Entries are stored in the order of writing, and a mount writes its opens a
 * little late, so the reader sorts the events that lie close together. */
#include "core/repo/log/log.h"

#include <stdlib.h>

#include "core/repo/items/items.h"
#include "core/repo/log/chain.h"

/* How long an event is held back for earlier ones that were written after it. */
#define LATENESS (2 * ESC_SECOND)
#define CURSOR_PURPOSE ESC_STR("escfs log cursor")

enum {
	PAGE_EVENTS = 1000,
	WAITING_MAX = 100 * PAGE_EVENTS,
	/* Events that wait when the caller's page ends are read again for its next one. More than
	 * this are visited at once, which keeps the work linear. */
	HELD_OVER_MAX = 10 * PAGE_EVENTS,
};

/* A page of decoded events, which is freed once all of them have been visited. */
struct page {
	struct esc_arena arena;
	size_t refs;
};

struct waiting {
	const struct esc_event *event;
	struct page *page;
	uint64_t position;
	bool was_visited; /* in an earlier page of the caller's */
};

/* A place in the log. Every entry up to the one with this key has been read, except for those with
 * a time after the horizon, which were held back to be sorted with later entries. */
struct cursor {
	struct esc_str key; /* empty for the start */
	int64_t horizon;    /* 0 if no entry was held back */
};

struct reader {
	struct esc_repo *repo;
	esc_event_visitor *visit;
	void *context;
	int64_t since;
	struct cursor from;
	int64_t latest; /* the latest time among the events that no longer wait */
	struct esc_buf last_key;
	uint64_t position;
	struct waiting *waiting; /* room for WAITING_MAX and a page more */
	size_t count;
};

static void release(struct page *page) {
	if (--page->refs == 0) {
		esc_arena_done(&page->arena);
		free(page);
	}
}

static void reader_done(struct reader *reader) {
	for (size_t i = 0; i < reader->count; i++)
		release(reader->waiting[i].page);
	free(reader->waiting);
	esc_buf_done(&reader->last_key);
}

static struct esc_event gap_for(const struct esc_item *damaged) {
	struct esc_event gap = esc_event_gap(1, ESC_STR("a record is damaged; run `escfs check`"));
	gap.time = esc_log_key_of(damaged).time;
	gap.uid = (uid_t)-1;
	gap.gid = (gid_t)-1;
	gap.pid = 0;
	return gap;
}

/* Returns how many events it added. */
static int read_page(struct reader *reader, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_scan scan = { .prefix = ESC_STR(ESC_AUDIT_PREFIX),
				 .after = esc_buf_to_arena(&reader->last_key, &scratch),
				 .limit = PAGE_EVENTS };
	struct esc_items found;
	int rc = esc_repo_scan(reader->repo, scan, &scratch, &found, err);
	if (rc < 0)
		return rc;
	ESC_ARENA(arena);
	struct esc_event *events = ESC_NEW(&arena, struct esc_event, found.count);
	for (size_t i = 0; events && i < found.count; i++) {
		const struct esc_item *item = &found.items[i];
		if (item->is_damaged || item->value.len < ESC_MAC_LEN ||
		    !esc_event_decode(esc_str_from(item->value, ESC_MAC_LEN), &arena, &events[i]))
			events[i] = gap_for(item);
	}
	if (found.count == 0)
		return 0;
	esc_buf_clear(&reader->last_key);
	esc_buf_add(&reader->last_key, found.items[found.count - 1].key);
	struct page *page = !arena.exhausted ? malloc(sizeof(*page)) : NULL;
	if (!page)
		return esc_fail_memory(err);
	*page = (struct page){ .arena = arena, .refs = found.count };
	arena = (struct esc_arena){ 0 };
	for (size_t i = 0; i < found.count; i++)
		reader->waiting[reader->count++] =
			(struct waiting){ .event = &events[i],
					  .page = page,
					  .position = reader->position++,
					  .was_visited = events[i].time <= reader->from.horizon &&
							 esc_str_cmp(found.items[i].key,
								     reader->from.key) <= 0 };
	return (int)found.count;
}

static int by_time(const void *left, const void *right) {
	const struct waiting *a = left, *b = right;
	if (a->event->time != b->event->time)
		return a->event->time < b->event->time ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

static int visit_until(struct reader *reader, int64_t horizon) {
	qsort(reader->waiting, reader->count, sizeof(*reader->waiting), by_time);
	int rc = 0;
	size_t done = 0;
	for (; rc == 0 && done < reader->count; done++) {
		struct waiting *next = &reader->waiting[done];
		if (next->event->time > horizon && reader->count - done <= WAITING_MAX)
			break;
		reader->latest = ESC_MAX(reader->latest, next->event->time);
		if (next->event->time >= reader->since && !next->was_visited)
			rc = reader->visit(reader->context, next->event);
		release(next->page);
	}
	reader->count -= done;
	memmove(reader->waiting, reader->waiting + done, reader->count * sizeof(*reader->waiting));
	return rc;
}

/* A sealed cursor holds the horizon's bytes and then the key. */
static int unseal_cursor(struct reader *reader, const struct esc_log_paging *paging,
			 struct esc_err *err) {
	ESC_KEY(key);
	struct esc_str plain;
	int rc = esc_key_derive(&reader->repo->audit_key, CURSOR_PURPOSE, &key, err);
	if (rc == 0)
		rc = esc_key_unseal(&key, CURSOR_PURPOSE, paging->from, paging->arena, &plain, err);
	if (rc == -EBADMSG || (rc == 0 && plain.len < sizeof(reader->from.horizon)))
		return esc_fail(err, -EINVAL, "the cursor is not one of the audit log");
	if (rc != 0)
		return rc;
	memcpy(&reader->from.horizon, plain.ptr, sizeof(reader->from.horizon));
	reader->from.key = esc_str_from(plain, sizeof(reader->from.horizon));
	return 0;
}

/* An entry's key is never earlier than its event, so a scan for events after some time can start at
 * that time. */
static void seek(struct reader *reader) {
	const struct cursor *from = &reader->from;
	esc_buf_printf(&reader->last_key, ESC_AUDIT_PREFIX ESC_KEY_NUMBER,
		       (long long)ESC_MAX(reader->since, from->horizon));
	if (from->key.len &&
	    (!from->horizon || esc_str_cmp(from->key, esc_buf_str(&reader->last_key)) < 0)) {
		esc_buf_clear(&reader->last_key);
		esc_buf_add(&reader->last_key, from->key);
	}
	reader->latest = ESC_MAX(from->horizon, 1);
}

static int end_page(struct reader *reader, struct esc_log_paging *paging, struct esc_err *err) {
	ESC_KEY(key);
	ESC_BUF(plain);
	int rc = visit_until(reader, reader->count > HELD_OVER_MAX ? INT64_MAX : reader->latest);
	int64_t horizon = reader->count ? reader->latest : 0;
	esc_buf_add(&plain, (struct esc_str){ (const char *)&horizon, sizeof(horizon) });
	esc_buf_add(&plain, esc_buf_str(&reader->last_key));
	if (rc == 0)
		rc = plain.failed
			     ? esc_fail_memory(err)
			     : esc_key_derive(&reader->repo->audit_key, CURSOR_PURPOSE, &key, err);
	return rc != 0 ? rc
		       : esc_key_seal(&key, CURSOR_PURPOSE, esc_buf_str(&plain), paging->arena,
				      &paging->next, err);
}

int esc_repo_read_log(struct esc_repository *repository, int64_t since,
		      struct esc_log_paging *paging, esc_event_visitor *visit, void *context,
		      struct esc_err *err) {
	ESC_AUTO(reader_done)
	struct reader reader = { .repo = esc_repo_of(repository),
				 .visit = visit,
				 .context = context,
				 .since = since,
				 .from.key = ESC_STR("") };
	reader.waiting = calloc(WAITING_MAX + PAGE_EVENTS, sizeof(*reader.waiting));
	if (!reader.waiting)
		return esc_fail_memory(err);
	int rc = paging && paging->from.len ? unseal_cursor(&reader, paging, err) : 0;
	seek(&reader);
	while (rc >= 0) {
		rc = read_page(&reader, err);
		if (rc < PAGE_EVENTS)
			return rc < 0 ? rc : visit_until(&reader, INT64_MAX);
		rc = visit_until(&reader, reader.waiting[reader.count - 1].event->time - LATENESS);
		if (rc == 0 && paging && paging->is_full &&
		    esc_str_cmp(esc_buf_str(&reader.last_key), reader.from.key) > 0)
			return end_page(&reader, paging, err);
	}
	return rc;
}
