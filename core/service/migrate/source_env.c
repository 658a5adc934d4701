/* An environment as the other service has it. Nothing that it says is trusted to be well formed. */

#include <inttypes.h>

#include "core/base/utf8.h"
#include "core/service/migrate/migrate.h"

int esc_source_env_text(const struct esc_source_env *source_env, uint32_t revision,
			struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	const struct esc_name *name = &source_env->record.name;
	const struct esc_definition_args args = { .ref = { *name, { revision } }, .decrypt = true };
	struct esc_stored stored = { source_env->latest };
	int rc = revision == source_env->record.latest && stored.text.ptr
			 ? 0
			 : ESC_CALL(source_env->migration->from, esc_definition_op, &args, &stored,
				    .arena = arena, .err = err);
	if (rc == 0)
		rc = esc_scan_secrets(name, stored.text, err);
	if (rc > 0)
		esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS, name,
				   "revision %" PRIu32
				   " has a secret that the source did not decrypt, "
				   "such as a binary one; set it again",
				   revision);
	*ret = stored.text;
	bool is_lasting = rc == -ENOENT || rc == -EINVAL || rc == -EBADMSG || rc == -EFBIG;
	return is_lasting ? 1 : ESC_MIN(rc, 0);
}

static void filter_tags(struct esc_source_env *source_env) {
	struct esc_record *record = &source_env->record;
	size_t kept = 0;
	for (size_t i = 0; i < record->tag_count; i++) {
		struct esc_tag tag = record->tags[i];
		struct esc_version version = { 0 };
		if (esc_str_is(tag.name, ESC_LATEST))
			continue;
		if (esc_version_parse(tag.name, &version, NULL) == 0 && version.tag[0] &&
		    tag.revision && tag.revision <= record->latest)
			record->tags[kept++] = tag;
		else
			esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS,
					   &record->name,
					   "the tag %s of revision %" PRIu32 " cannot be kept",
					   ESC_QUOTE(tag.name), tag.revision);
	}
	record->tag_count = kept;
}

static void filter_labels(struct esc_source_env *source_env) {
	struct esc_record *record = &source_env->record;
	size_t kept = 0;
	for (size_t i = 0; i < record->label_count; i++) {
		struct esc_label label = record->labels[i];
		if (kept < ESC_LABELS_MAX && label.name.len &&
		    esc_utf8_plain_length(label.name) <= ESC_LABEL_NAME_MAX &&
		    esc_utf8_plain_length(label.value) <= ESC_LABEL_VALUE_MAX)
			record->labels[kept++] = label;
		else
			esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS,
					   &record->name, "the environment tag %s cannot be kept",
					   ESC_QUOTE(label.name));
	}
	record->label_count = kept;
}

static void filter_reasons(struct esc_source_env *source_env) {
	for (size_t i = 0; i < source_env->record.retraction_count; i++) {
		struct esc_retraction *it = &source_env->record.retractions[i];
		if (esc_utf8_plain_length(it->reason) <= ESC_REASON_MAX)
			continue;
		it->reason = esc_arena_copy(&source_env->arena, esc_str_of(ESC_QUOTE(it->reason)));
	}
}

static bool is_whole(const struct esc_source_env *source_env) {
	for (size_t i = 0; i < source_env->history.count; i++)
		if (source_env->history.items[i].revision != i + 1)
			return false;
	return source_env->record.latest && source_env->history.count == source_env->record.latest;
}

/* Scans each tagged revision. One that cannot be read is reported when it is copied. */
static int scan_tags(const struct esc_source_env *source_env, struct esc_err *err) {
	const struct esc_record *record = &source_env->record;
	for (size_t i = 0; i < record->tag_count; i++) {
		const struct esc_tag *tag = &record->tags[i];
		if (tag->revision == record->latest || esc_record_retraction(record, tag->revision))
			continue;
		ESC_ARENA(arena);
		struct esc_str text;
		int rc = esc_source_env_text(source_env, tag->revision, &arena, &text, err);
		if (rc < 0)
			return rc;
		esc_err_clear(err);
		if (rc == 0)
			esc_scan_needs(
				source_env->migration, &record->name,
				esc_arena_printf(&arena, "@%.*s", (int)tag->name.len, tag->name.ptr)
					.ptr,
				text);
	}
	return 0;
}

static int scan_schedule(struct esc_source_env *source_env, struct esc_err *err) {
	struct esc_migration *migration = source_env->migration;
	const struct esc_name *name = &source_env->record.name;
	struct esc_schedule schedule = { 0 };
	struct esc_err cause = { 0 };
	int rc = ESC_CALL(migration->from, esc_schedule_op,
			  &(struct esc_schedule_args){ .name = *name }, &schedule,
			  .arena = &source_env->arena, .err = &cause);
	if (rc == ESC_OUTAGE || rc == -EKEYREJECTED)
		return esc_fail(err, rc, "%s", cause.msg);
	if (rc < 0)
		esc_migration_warn(migration, ESC_MIGRATION_WARNING_ROTATION, name,
				   "any schedule that it has could not be read: %s",
				   cause.msg[0] ? cause.msg : esc_strerror(rc));
	else if (schedule.id && (schedule.timing.cron || schedule.next))
		esc_migration_warn(
			migration, ESC_MIGRATION_WARNING_ROTATION, name,
			"its schedule, %s, is not copied; remove it at the source, migrate "
			"again, and only then run `escfs env schedule new` here",
			schedule.timing.cron ? ESC_QUOTE_TEXT(schedule.timing.cron)
					     : "for one run");
	return 0;
}

int esc_source_env_read(struct esc_source_env *source_env, const struct esc_name *name,
			struct esc_err *err) {
	struct esc_history_result read;
	int rc = ESC_CALL(source_env->migration->from, esc_history_op, name, &read,
			  .arena = &source_env->arena, .err = err);
	if (rc != 0)
		return rc;
	source_env->record = read.record;
	source_env->history = read.history;
	if (!is_whole(source_env))
		return esc_fail(err, -EPROTO, "the source lists only some of its revisions");
	if (source_env->record.has_damaged_tag)
		esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS, name,
				   "a damaged tag cannot be kept");
	struct esc_err unknown = { 0 };
	if (esc_record_require(&source_env->record, ESC_PART_LABELS, &unknown) < 0)
		esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS, name, "%s",
				   unknown.msg);
	esc_err_clear(&unknown);
	if (esc_record_require(&source_env->record, ESC_PART_SETTINGS, &unknown) < 0)
		esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS, name, "%s",
				   unknown.msg);
	filter_tags(source_env);
	filter_labels(source_env);
	filter_reasons(source_env);
	/* Without the latest revision, a copy would pass an older one off as that. */
	struct esc_str latest;
	rc = esc_source_env_text(source_env, source_env->record.latest, &source_env->arena, &latest,
				 err);
	if (rc != 0)
		return esc_fail(err, rc < 0 ? rc : -EBADMSG, "cannot read its latest revision");
	source_env->latest = latest.len ? latest : ESC_STR("");
	esc_scan_needs(source_env->migration, name, "it", latest);
	rc = scan_tags(source_env, err);
	return rc != 0 ? rc : scan_schedule(source_env, err);
}
