/* An environment's record and history, pieced together from its listings. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/remote/esc/author.h"
#include "client/remote/esc/ops.h"

/* For most environments, one page of this size is all that an outline takes. */
#define OUTLINE_PAGE "/versions?before=0&count=100"

struct reading {
	struct esc_arena *arena;
	struct esc_record *record;
	struct esc_history history; /* newest first */
	bool takes_tags; /* from the pages of revisions, and not from their own listing */
};

static struct esc_author_stamp editor_of(const struct esc_value *tag) {
	return (struct esc_author_stamp){ esc_rest_time(tag, "modified"),
					  esc_author_read(tag, "editorLogin", "editorName") };
}

/* `latest` is no tag of a record, and neither is what could not be the name of a directory. */
static void add_tag(struct reading *reading, struct esc_tag tag) {
	struct esc_version version;
	if (!tag.revision || esc_version_parse(tag.name, &version, NULL) < 0 || version.number ||
	    esc_version_is_latest(&version))
		return;
	tag.name = esc_arena_copy(reading->arena, tag.name);
	ESC_APPEND(reading->arena, reading->record->tags, reading->record->tag_count, tag);
}

static int read_tags(struct esc_rest_session *session, const struct esc_value *page, void *context,
		     struct esc_str *next) {
	if (page->kind != ESC_OBJECT)
		return esc_rest_malformed(session, "list of tags");
	const struct esc_value *list = esc_rest_collection(page, "tags", ESC_ARRAY);
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_value *tag = list->items[i];
		*next = esc_field_text(tag, "name");
		add_tag(context, (struct esc_tag){ .name = *next,
						   .revision = esc_rest_number(tag, "revision"),
						   .moved = editor_of(tag) });
	}
	return 0;
}

static int list_tags(struct esc_rest_session *session, struct reading *reading) {
	return esc_rest_session_pages(session, "/versions/tags?count=500", "after", "", read_tags,
				      reading);
}

/* A refusal of one part, which a token's scopes may cause, leaves the rest of a record usable. */
static int tolerate(struct esc_rest_session *session, struct esc_record *record,
		    enum esc_record_part part, int rc) {
	if (rc != -EACCES)
		return rc;
	esc_err_clear(session->err);
	record->withheld |= part;
	return 0;
}

static void add_revision(struct reading *reading, uint32_t number, const struct esc_value *item) {
	struct esc_record *record = reading->record;
	struct esc_revision_info saved = { .revision = number,
					   .made = { esc_rest_time(item, "created"),
						     esc_author_read(item, "creatorLogin",
								     "creatorName") } };
	ESC_APPEND(reading->arena, reading->history.items, reading->history.count, saved);
	if (!record->latest) {
		record->latest = number;
		record->modified = saved.made.time;
	}
	record->created = saved.made.time;
	const struct esc_value *retracted = esc_field(item, "retracted");
	if (!retracted)
		return;
	struct esc_retraction retraction = {
		.first = number,
		.last = number,
		.replacement = esc_rest_number(retracted, "replacement"),
		.reason = esc_rest_line(reading->arena, retracted, "reason"),
		.made = { esc_rest_time(retracted, "at"),
			  esc_author_read(retracted, "byLogin", "byName") }
	};
	ESC_APPEND(reading->arena, record->retractions, record->retraction_count, retraction);
}

static struct esc_revision_info oldest_read(const struct reading *reading) {
	const struct esc_history *history = &reading->history;
	return history->count ? history->items[history->count - 1]
			      : (struct esc_revision_info){ 0 };
}

/* A page does not tell when a tag was moved, so the tag gets its revision's author and time. */
static void take_tags(struct reading *reading, const struct esc_value *item) {
	struct esc_revision_info saved = oldest_read(reading);
	const struct esc_value *tags = esc_rest_collection(item, "tags", ESC_ARRAY);
	for (size_t i = 0; i < tags->count; i++)
		if (tags->items[i]->kind == ESC_STRING)
			add_tag(reading, (struct esc_tag){ .name = tags->items[i]->text,
							   .revision = saved.revision,
							   .moved = saved.made });
}

/* The numbers only fall: they may have gaps, and need not reach 1. */
static int read_revisions(struct esc_rest_session *session, const struct esc_value *page,
			  void *context, struct esc_str *next) {
	struct reading *reading = context;
	if (page->kind != ESC_ARRAY || (!page->count && !reading->history.count))
		return esc_rest_malformed(session, "list of revisions");
	uint32_t number = 0;
	for (size_t i = 0; i < page->count; i++) {
		number = esc_rest_number(page->items[i], "number");
		if (!number || (reading->history.count && number >= oldest_read(reading).revision))
			return esc_rest_malformed(session, "sequence of revisions");
		add_revision(reading, number, page->items[i]);
		if (reading->arena->exhausted)
			return esc_fail_memory(session->err);
		if (reading->takes_tags)
			take_tags(reading, page->items[i]);
	}
	if (number > 1)
		*next = esc_arena_printf(&session->scratch, "%" PRIu32, number);
	return 0;
}

static int list_revisions(struct esc_rest_session *session, struct reading *reading,
			  const char *before) {
	return esc_rest_session_pages(session, "/versions?count=500", "before", before,
				      read_revisions, reading);
}

static int by_name(const void *a, const void *b) {
	return esc_str_cmp(((const struct esc_tag *)a)->name, ((const struct esc_tag *)b)->name);
}

static int oldest_first(const void *left, const void *right) {
	const struct esc_retraction *a = left, *b = right;
	if (a->made.time != b->made.time)
		return a->made.time < b->made.time ? -1 : 1;
	return (a->first > b->first) - (a->first < b->first);
}

static int finish(struct esc_rest_session *session, struct reading *reading) {
	struct esc_record *record = reading->record;
	record->exists = true;
	if (record->retractions)
		qsort(record->retractions, record->retraction_count, sizeof(*record->retractions),
		      oldest_first);
	if (record->tags)
		qsort(record->tags, record->tag_count, sizeof(*record->tags), by_name);

	ESC_BUF(state);
	esc_buf_printf(&state, "%" PRId64 " %" PRIu32 " %zu", record->created, record->latest,
		       record->retraction_count);
	for (size_t i = 0; record->tags && i < record->tag_count; i++) {
		const struct esc_tag *tag = &record->tags[i];
		if (tag->revision > record->latest || (i && by_name(tag, tag - 1) == 0))
			return esc_fail(session->err, ESC_OUTAGE,
					"the tags of %s do not fit its revisions; try again",
					record->name.text);
		esc_buf_printf(&state, " %s=%" PRIu32, tag->name.ptr, tag->revision);
	}
	record->version = esc_str_hash(esc_buf_str(&state));
	return state.failed || reading->arena->exhausted ? esc_fail_memory(session->err) : 0;
}

/* Puts the listed tags, if the token may list them, in place of those that the first page gave. */
static int complete_tags(struct esc_rest_session *session, struct reading *reading,
			 struct esc_str more) {
	struct esc_record *record = reading->record;
	struct esc_record listed = { 0 };
	int rc = tolerate(session, record, ESC_PART_TAGS,
			  list_tags(session, &(struct reading){ .arena = reading->arena,
								.record = &listed }));
	if (rc != 0 || record->withheld & ESC_PART_TAGS)
		return rc == 0 && more.len ? list_revisions(session, reading, more.ptr) : rc;
	record->tags = listed.tags;
	record->tag_count = listed.tag_count;
	/* A revision may have been saved and tagged since the page was read. */
	for (size_t i = 0; i < record->tag_count; i++)
		record->latest = ESC_MAX(record->latest, record->tags[i].revision);
	return 0;
}

static int read_outline(struct esc_rest_session *session, struct reading *reading) {
	struct esc_record *record = reading->record;
	const struct esc_value *page;
	struct esc_str more = { 0 };
	reading->takes_tags = true;
	int rc = tolerate(session, record, ESC_PART_REVISIONS,
			  esc_rest_session_get(session, OUTLINE_PAGE, &page));
	if (rc == 0)
		rc = record->withheld ? esc_rest_latest(session, &record->latest)
				      : read_revisions(session, page, reading, &more);
	if (rc == 0 && (more.len || record->withheld))
		rc = complete_tags(session, reading, more);
	struct esc_revision_info first = oldest_read(reading);
	if (rc == 0 && first.revision > 1)
		rc = esc_rest_first_revision(session, &first);
	if (first.revision)
		record->created = first.made.time;
	return rc != 0 ? rc : esc_rest_id_from(session, first, &record->id);
}

int esc_rest_outline(struct esc_rest_session *session, const struct esc_name *name,
		     struct esc_record *ret) {
	struct reading reading = { .arena = session->request->arena, .record = ret };
	*ret = (struct esc_record){ .name = *name };
	int rc = read_outline(session, &reading);
	if (rc != -ENOENT && rc != -EACCES)
		return rc != 0 ? rc : finish(session, &reading);
	esc_err_clear(session->err);
	*ret = (struct esc_record){ .name = *name };
	return 0;
}

static int read_labels(struct esc_rest_session *session, const struct esc_value *page,
		       void *context, struct esc_str *next) {
	(void)session;
	struct reading *reading = context;
	const struct esc_value *labels = esc_rest_collection(page, "tags", ESC_OBJECT);
	for (size_t i = 0; i < labels->count; i++) {
		const struct esc_value *item = labels->members[i].value;
		struct esc_label label = { .name = esc_rest_line(reading->arena, item, "name"),
					   .value = esc_rest_line(reading->arena, item, "value"),
					   .set = editor_of(item) };
		ESC_APPEND(reading->arena, reading->record->labels, reading->record->label_count,
			   label);
	}
	if (labels->count && !esc_str_is(esc_field_text(page, "nextToken"), "0"))
		*next = esc_field_text(page, "nextToken");
	return 0;
}

static int read_settings(struct esc_rest_session *session, struct esc_record *record) {
	const struct esc_value *settings;
	int rc = esc_rest_session_get(session, "/settings", &settings);
	record->is_protected = esc_value_is_true(esc_field(settings, "deletionProtected"));
	if (rc != -ENOENT)
		return tolerate(session, record, ESC_PART_SETTINGS, rc);
	esc_err_clear(session->err); /* an older service has no settings */
	return 0;
}

/* The tags come first, so that none is of a revision that is not listed. */
static int read_record(struct esc_rest_session *session, struct reading *reading) {
	struct esc_record *record = reading->record;
	*record = (struct esc_record){ .name = session->name };
	int rc = tolerate(session, record, ESC_PART_TAGS, list_tags(session, reading));
	reading->takes_tags = record->withheld;
	if (rc == 0)
		rc = tolerate(session, record, ESC_PART_REVISIONS,
			      list_revisions(session, reading, "0"));
	if (rc == 0 && record->withheld & ESC_PART_REVISIONS)
		rc = esc_rest_latest(session, &record->latest);
	if (rc == 0)
		rc = tolerate(session, record, ESC_PART_LABELS,
			      esc_rest_session_pages(session, "/tags?count=500", "after", "",
						     read_labels, reading));
	if (rc == 0)
		rc = read_settings(session, record);
	if (rc == 0)
		rc = oldest_read(reading).revision == 1
			     ? esc_rest_id_from(session, oldest_read(reading), &record->id)
			     : esc_rest_identify(session, &record->id);
	return rc != 0 ? rc : finish(session, reading);
}

int esc_rest_history(struct esc_rest_session *session, const struct esc_name *name,
		     struct esc_history_result *result) {
	(void)name;
	struct esc_history *ret = &result->history;
	struct reading reading = { .arena = session->request->arena, .record = &result->record };
	int rc = read_record(session, &reading);
	if (rc == 0)
		rc = esc_record_require(&result->record, ESC_PART_REVISIONS, session->err);
	if (rc != 0)
		return rc;
	*ret = reading.history;
	for (size_t i = 0; i < ret->count / 2; i++) {
		struct esc_revision_info newer = ret->items[i];
		ret->items[i] = ret->items[ret->count - 1 - i];
		ret->items[ret->count - 1 - i] = newer;
	}
	return 0;
}

/* The API shows no policy, and tells of a right only by refusing the request that needs it. */
int esc_rest_describe(struct esc_rest_session *session, const struct esc_describe_args *args,
		      struct esc_record *ret) {
	if (!args->rights || args->name.level != ESC_ENV)
		return -ENOSYS;
	return read_record(session,
			   &(struct reading){ .arena = session->request->arena, .record = ret });
}
