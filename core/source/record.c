#include "core/source/record.h"

#include <inttypes.h>

#include "core/base/suggest.h"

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
