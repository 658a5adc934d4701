#include "core/model/record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/suggest.h"

static int fail_damaged_tag(const struct esc_record *record, struct esc_err *err) {
	return err ? esc_fail(err, -EIO, "the store is damaged at a tag of %s; run `escfs check`",
			      record->name.text)
		   : -EIO;
}

int esc_record_require(const struct esc_record *record, unsigned parts, struct esc_err *err) {
	if (parts & ESC_PART_TAGS && record->has_damaged_tag)
		return fail_damaged_tag(record, err);
	static const char *const nouns[] = { "revisions", "revision tags", "environment tags",
					     "settings" };
	for (size_t i = 0; i < ESC_COUNT(nouns); i++)
		if (record->withheld & parts & 1U << i)
			return esc_fail(err, -EACCES,
					"the service does not show this token the %s of %s",
					nouns[i], record->name.text);
	return 0;
}

int esc_record_must_exist(const struct esc_record *record, struct esc_err *err) {
	if (record->exists)
		return 0;
	return err ? esc_fail(err, -ENOENT, "%s %s does not exist; `escfs env ls` shows what does",
			      esc_level_noun(record->name.level), record->name.text)
		   : -ENOENT;
}

static int find_tag(const struct esc_record *record, const char *tag, uint32_t *ret,
		    struct esc_err *err) {
	struct esc_suggestion near = { .typed = esc_str_of(tag) };
	for (size_t i = 0; i < record->tag_count; i++) {
		if (esc_str_eq(record->tags[i].name, near.typed)) {
			*ret = record->tags[i].revision;
			return 0;
		}
		if (err)
			esc_suggestion_offer(&near, record->tags[i].name);
	}
	if (record->has_damaged_tag)
		return fail_damaged_tag(record, err);
	return err ? esc_fail(err, -ENOENT, "%s has no tag %s%s", record->name.text,
			      ESC_QUOTE_TEXT(tag), ESC_HINT(&near))
		   : -ENOENT;
}

int esc_record_revision(const struct esc_record *record, const struct esc_version *version,
			uint32_t *ret, struct esc_err *err) {
	if (!version->number && !esc_version_is_latest(version))
		return find_tag(record, version->tag, ret, err);
	if (version->number > record->latest)
		return err ? esc_fail(err, -ENOENT,
				      "%s has no revision %" PRIu32 "; its latest is %" PRIu32,
				      record->name.text, version->number, record->latest)
			   : -ENOENT;
	*ret = version->number ? version->number : record->latest;
	return 0;
}

int esc_record_readable(const struct esc_record *record, const struct esc_version *version,
			uint32_t *ret, struct esc_err *err) {
	int rc = esc_record_revision(record, version, ret, err);
	const struct esc_retraction *retraction =
		rc == 0 ? esc_record_retraction(record, *ret) : NULL;
	if (!retraction)
		return rc;
	return err ? esc_fail(err, -ENOENT,
			      "revision %" PRIu32
			      " of %s was retracted and replaced with revision %" PRIu32,
			      *ret, record->name.text, retraction->replacement)
		   : -ENOENT;
}

const struct esc_retraction *esc_record_retraction(const struct esc_record *record,
						   uint32_t revision) {
	for (size_t i = 0; i < record->retraction_count; i++)
		if (record->retractions[i].first <= revision &&
		    revision <= record->retractions[i].last)
			return &record->retractions[i];
	return NULL;
}

static int by_name(const void *a, const void *b) {
	return esc_str_cmp(((const struct esc_tag *)a)->name, ((const struct esc_tag *)b)->name);
}

int esc_record_all_tags(const struct esc_record *record, struct esc_history history,
			struct esc_arena *arena, struct esc_tag **ret, size_t *ret_count,
			struct esc_err *err) {
	if (record->has_damaged_tag)
		return fail_damaged_tag(record, err);
	size_t count = record->tag_count + 1;
	struct esc_tag *tags = ESC_NEW(arena, struct esc_tag, count);
	if (!tags)
		return esc_fail_memory(err);
	tags[0] = (struct esc_tag){ .name = ESC_STR(ESC_LATEST),
				    .revision = record->latest,
				    .moved = history.items[history.count - 1].made };
	for (size_t i = 0; i < record->tag_count; i++)
		tags[i + 1] = record->tags[i];
	qsort(tags, count, sizeof(*tags), by_name);
	*ret = tags;
	*ret_count = count;
	return 0;
}

const struct esc_tag *esc_tag_among(const struct esc_tag *tags, size_t count, struct esc_str name) {
	return bsearch(&(struct esc_tag){ .name = name }, tags, count, sizeof(*tags), by_name);
}
