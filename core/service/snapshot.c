#include "core/service/snapshot.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/service/evaluation.h"

#define EXHAUSTED_LIFETIME (60 * ESC_SECOND)
#define VOLATILE_LIFETIME (5 * ESC_SECOND)

/* Keeps only the reason, and lets go of all that the evaluation took. */
static void keep_failure(const struct esc_evaluation *evaluation, const struct esc_buf *errors,
			 struct esc_cached *item, struct esc_snapshot *snapshot) {
	struct esc_ids subjects = evaluation->subjects;
	struct esc_id *ids = ESC_NEW(&item->arena, struct esc_id, subjects.count);
	if (ids && subjects.count)
		memcpy(ids, subjects.items, subjects.count * sizeof(*ids));
	snapshot->subjects.items = ids;
	snapshot->errors = esc_buf_keep(errors, &item->arena);
}

static int load_snapshot(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_revision *revision = context;
	const char *name = revision->record->name.text;
	ESC_ARENA(arena);
	struct esc_evaluation evaluation = { revision->service, &arena, revision->record,
					     geteuid() };
	int rc = esc_evaluate_revision(&evaluation, revision->number, err);
	/* The store may recover at once, but a definition past the limit is dear to try again. */
	if (rc < 0 && rc != -ENOMEM)
		return rc;
	if (rc < 0 || evaluation.is_volatile)
		item->expires =
			esc_clock_steady() + (rc < 0 ? EXHAUSTED_LIFETIME : VOLATILE_LIFETIME);

	struct esc_snapshot snapshot = { .subjects = evaluation.subjects,
					 .modified = evaluation.modified };
	ESC_BUF(errors);
	if (rc < 0) {
		esc_buf_printf(&errors, "%s: error: %s\n", name, err->msg);
	} else {
		esc_diagnostics_write(&errors, &evaluation.result.diagnostics, ESC_ERROR);
		rc = esc_diagnostics_fail(&evaluation.result.diagnostics, err);
	}
	if (rc < 0) {
		esc_err_prefix(err, "cannot evaluate %s@%" PRIu32, name, revision->number);
		esc_service_report(revision->service, err);
		esc_err_clear(err);
		keep_failure(&evaluation, &errors, item, &snapshot);
	} else {
		snapshot.root = evaluation.result.value;
		item->arena = arena;
		arena = (struct esc_arena){ 0 };
	}
	item->content = ESC_NEW(&item->arena, struct esc_snapshot, 1);
	if (item->content)
		*(struct esc_snapshot *)item->content = snapshot;
	return 0;
}

static int load_definition(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_revision *revision = context;
	struct esc_source *source = revision->service->source;
	item->content = ESC_NEW(&item->arena, struct esc_str, 1);
	if (!item->content)
		return esc_fail_memory(err);
	return source->ops->definition(source, revision->record, revision->number, &item->arena,
				       item->content, err);
}

static int get(struct esc_revision *revision, struct esc_fetch fetch, char kind,
	       struct esc_cached **ret, struct esc_err *err) {
	/* The NUL keeps it apart from the keys that are names. */
	struct {
		char kind[4];
		uint32_t number;
		struct esc_id id;
	} key = { { '\0', kind }, revision->number, revision->record->id };
	fetch.key = (struct esc_str){ (const char *)&key, sizeof(key) };
	fetch.owner = esc_str_of(revision->record->name.text);
	fetch.context = revision;
	return esc_cache_get(&revision->service->cache, &fetch, ret, err);
}

int esc_revision_snapshot(struct esc_revision revision, enum esc_patience patience,
			  struct esc_cached **ret, struct esc_err *err) {
	return get(&revision, (struct esc_fetch){ .patience = patience, .load = load_snapshot },
		   's', ret, err);
}

int esc_revision_definition(struct esc_revision revision, enum esc_patience patience,
			    struct esc_cached **ret, struct esc_err *err) {
	return get(&revision, (struct esc_fetch){ .patience = patience, .load = load_definition },
		   'd', ret, err);
}
