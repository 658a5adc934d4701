#include "core/service/eval/snapshot.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/budget.h"

#define EXHAUSTED_LIFETIME (60 * ESC_SECOND)

/* Copies the errors and the subjects, so that the evaluation's arena can be freed. */
static void keep_failure(const struct esc_evaluation *evaluation, const struct esc_buf *errors,
			 struct esc_cached *item, struct esc_snapshot *snapshot) {
	struct esc_ids subjects = evaluation->subjects;
	struct esc_id *ids = ESC_NEW(&item->arena, struct esc_id, subjects.count);
	if (ids && subjects.count)
		memcpy(ids, subjects.items, subjects.count * sizeof(*ids));
	snapshot->subjects.items = ids;
	snapshot->errors = esc_buf_to_arena(errors, &item->arena);
}

int esc_revision_explain(const struct esc_revision *revision, int outcome,
			 const struct esc_result *result, struct esc_buf *errors,
			 struct esc_err *err) {
	const char *name = revision->record->name.text;
	if (outcome < 0) {
		esc_buf_printf(errors, "%s: error: %s\n", name, err->msg);
	} else {
		esc_diagnostics_write(errors, &result->diagnostics, ESC_ERROR);
		outcome = esc_diagnostics_fail(&result->diagnostics, err);
	}
	return outcome < 0 ? esc_fail(err, outcome, "cannot evaluate %s@%" PRIu32, name,
				      revision->number)
			   : 0;
}

static void finish(struct esc_cached *item) {
	esc_program_done(((struct esc_snapshot *)item->content)->program);
}

int esc_snapshot_evaluate(const struct esc_revision *revision, struct esc_cached *item,
			  struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_evaluation evaluation = { .service = revision->service,
					     .arena = &arena,
					     .record = revision->record,
					     .user = geteuid() };
	revision->service->evaluations++;
	int rc = esc_evaluate_revision(&evaluation, revision->number, err);
	/* A server that is short of memory now says nothing about the revision. */
	if (esc_meter_has_refused()) {
		if (evaluation.program)
			esc_program_done(evaluation.program);
		return rc < 0 ? rc : esc_fail_memory(err);
	}
	/* A failure of the store is not cached. A definition that exceeds the memory limit is,
	 * since it is costly to try again. */
	if (rc < 0 && rc != -ENOMEM)
		return rc;
	if (rc < 0 || evaluation.is_volatile)
		item->expires = esc_clock_monotonic() +
				(rc < 0 ? EXHAUSTED_LIFETIME : ESC_VOLATILE_LIFETIME);

	struct esc_snapshot snapshot = { .subjects = evaluation.subjects,
					 .modified = evaluation.modified,
					 .program = evaluation.program };
	ESC_BUF(errors);
	if (esc_revision_explain(revision, rc, &evaluation.result, &errors, err) < 0) {
		esc_service_report(revision->service, err);
		esc_err_clear(err);
		keep_failure(&evaluation, &errors, item, &snapshot);
	} else {
		snapshot.root = evaluation.result.value;
		snapshot.links = evaluation.links;
		snapshot.is_personal = evaluation.result.reads_context;
		item->arena = arena;
		arena = (struct esc_arena){ 0 };
	}
	item->content = ESC_NEW(&item->arena, struct esc_snapshot, 1);
	if (item->content) {
		*(struct esc_snapshot *)item->content = snapshot;
		item->finish = snapshot.program ? finish : NULL;
	} else if (snapshot.program) {
		esc_program_done(snapshot.program);
	}
	return 0;
}

static int load_snapshot(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_revision *revision = context;
	return revision->service->backend->ops->snapshot(revision, item, err);
}

int esc_revision_snapshot(struct esc_revision revision, enum esc_blocking blocking,
			  struct esc_cached **ret, struct esc_err *err) {
	/* A reader may load from a record that has just been invalidated. With the record's state
	 * as the generation, the next reader replaces that snapshot. */
	const uint64_t state[] = { revision.record->version, (uint64_t)revision.record->flushed };
	struct esc_fetch fetch = { .blocking = blocking,
				   .load = load_snapshot,
				   .generation = { (const char *)state, sizeof(state) } };
	return esc_revision_fetch(&revision, fetch, ESC_KEY_SNAPSHOT, ret, err);
}
