#include "core/service/rotation/rotate.h"

#include "core/base/uuid.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/parse/expr.h"
#include "core/service/audit/audit.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/eval/evaluation.h"
#include "core/service/eval/pinned.h"
#include "core/service/rotation/journal.h"
#include "core/service/rotation/lock.h"

/* One evaluation, and the revision that it makes. */
struct round {
	struct esc_rotation_job *job;
	const struct esc_rotation_lock *lock;
	struct esc_resolve_options resolve_options;
	struct esc_evaluation evaluation;
	struct esc_rotated *failures; /* of calls, by the path of the site */
	size_t failure_count;
	const char *id;
	int64_t started;
};

static struct esc_str without_values(struct esc_str site) {
	struct esc_str rest = esc_str_from(site, strlen(ESC_VALUES));
	return esc_str_from(rest, esc_str_starts(rest, "."));
}

static struct esc_event event_of(const struct round *round, const char *kind, int outcome) {
	const struct esc_rotation_lock *lock = round->lock;
	struct esc_event event =
		esc_event_of(lock->caller, kind, esc_str_of(lock->name.text), outcome);
	event.subjects = (struct esc_ids){ &lock->id, 1 };
	return event;
}

/* A rotation cannot be undone, so a failure to journal or audit it does not fail the call. */
static int call_rotator(const struct round *round, struct esc_journal *journal,
			struct esc_err *err) {
	struct esc_invocation *call = journal->call;
	int rc = esc_provider_invoke(call->provider->rotate, call, err);
	if (rc == 0 && call->value->kind != ESC_OBJECT)
		rc = esc_fail(err, -EINVAL, "its new state is %s, not an object",
			      esc_kind_name(call->value->kind));
	if (rc == 0)
		(void)esc_journal_succeed(journal, &(struct esc_err){ 0 });

	ESC_ARENA(scratch);
	struct esc_str path = without_values(journal->path);
	struct esc_event event = event_of(round, "rotator", rc < 0 ? -EIO : 0);
	event.detail =
		esc_arena_printf(&scratch, "%s at %.*s", call->name, (int)path.len, path.ptr);
	struct esc_err unrecorded = { 0 };
	if (esc_audit_record(call->service, &event, ESC_BLOCKING, &unrecorded) < 0)
		esc_service_report(call->service, &unrecorded);
	return rc;
}

static int rotate_site(void *context, struct esc_str path, struct esc_invocation *call,
		       struct esc_err *err) {
	struct round *round = context;
	struct esc_journal journal = { .lock = round->lock, .path = path, .call = call };
	call->service = round->lock->service;
	call->journal = &journal;
	call->deadline.abandoned = round->lock->abandoned;
	int rc = esc_rotation_lock_is_abandoned(round->lock)
			 ? esc_fail(err, -ECANCELED, "it was abandoned")
			 : esc_journal_begin(&journal, err);
	if (rc == 0 && journal.result)
		call->value = journal.result;
	else if (rc == 0)
		rc = call_rotator(round, &journal, err);
	call->journal = NULL;

	struct esc_arena *arena = round->job->request->arena;
	if (rc < 0)
		ESC_APPEND(arena, round->failures, round->failure_count,
			   (struct esc_rotated){ esc_arena_copy(arena, path),
						 esc_provider_full_reason(call, err->msg, arena) });
	return rc;
}

static int latest_saved(struct esc_repository *repo, const struct esc_record *record,
			struct esc_arena *arena, struct esc_revision_info *ret,
			struct esc_err *err) {
	struct esc_history history;
	int rc = repo->ops->history(repo, record, record->latest, arena, &history, err);
	if (rc == 0 && !history.count)
		return esc_fail(err, -ENOENT, "%s was deleted", record->name.text);
	if (rc == 0)
		*ret = history.items[0];
	return rc;
}

/* Nothing is rotated in a definition that has errors, or with an import closed to the caller. */
static int check(const struct round *round, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_evaluation checking = round->evaluation;
	checking.arena = &arena;
	checking.check = true;
	checking.resolve_options = NULL;
	const struct esc_record *record = checking.record;
	struct esc_revision_info saved = { 0 };
	int rc = latest_saved(checking.service->repo, record, &arena, &saved, err);
	for (size_t i = 0; rc == 0 && i < saved.imports.count; i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		rc = esc_evaluation_import(&checking, saved.imports.items[i], &held, &imported,
					   err);
		if (rc < 0)
			esc_err_prefix(err, "rotating takes open on each import");
	}
	if (rc == 0)
		rc = esc_evaluate_revision(&checking, record->latest, err);
	if (rc != 0)
		return rc;
	if (esc_diagnostics_have_errors(&checking.result.diagnostics)) {
		esc_diagnostics_write(round->job->request->diagnostics,
				      &checking.result.diagnostics, ESC_ERROR);
		return esc_fail(err, -EBADMSG, "the definition has errors, so nothing was rotated");
	}
	if (!checking.root.document->rotation_site_count)
		return esc_fail(err, -EINVAL, "%s has no fn::rotate, so nothing was rotated",
				record->name.text);
	return 0;
}

/* A second round has the same paths, but for those that failed in the first. */
static void set_outcome(struct esc_rotation_job *job, struct esc_str site, const char *failure) {
	struct esc_rotate_result *result = job->result;
	struct esc_arena *arena = job->request->arena;
	struct esc_str path = without_values(site);
	size_t at = 0;
	while (at < result->count && !esc_str_eq(result->items[at].path, path))
		at++;
	if (at == result->count)
		ESC_APPEND(arena, result->items, result->count,
			   (struct esc_rotated){ esc_arena_copy(arena, path) });
	if (at < result->count)
		result->items[at].failure = esc_arena_strdup(arena, failure);
}

static const char *failure_of(const struct round *round, struct esc_str site) {
	for (size_t i = 0; i < round->failure_count; i++)
		if (esc_str_eq(round->failures[i].path, site))
			return round->failures[i].failure;
	return NULL;
}

/* Gives the new states that can be saved in the text, which may have been edited meanwhile. */
static int select_states(struct round *round, struct esc_arena *arena, struct esc_str text,
			 struct esc_result *ret, struct esc_err *err) {
	const struct esc_evaluation *evaluation = &round->evaluation;
	const struct esc_document *newest =
		esc_document_parse(arena, esc_str_of(round->lock->name.text), text);
	for (size_t i = 0; newest && i < evaluation->result.rotation_count; i++) {
		const struct esc_rotation *rotation = &evaluation->result.rotations[i];
		const char *failure = failure_of(round, rotation->path);
		if (!failure && !rotation->state)
			failure = "its inputs or its state could not be evaluated";
		if (!failure &&
		    !esc_str_eq(esc_rotator_at(newest, rotation->path),
				esc_rotator_at(evaluation->root.document, rotation->path)))
			failure = "its fn::rotate was removed while it ran; to save the new state, "
				  "put it back and rotate it";
		set_outcome(round->job, rotation->path, failure);
		if (!failure)
			ESC_APPEND(arena, ret->rotations, ret->rotation_count, *rotation);
	}
	return arena->exhausted ? esc_fail_exhausted(err) : 0;
}

/* A state that no definition can hold fails alone, and the others are saved. */
static int write_states(struct round *round, struct esc_transaction *transaction,
			struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str name = esc_str_of(round->lock->name.text);
	const struct esc_cipher *cipher = round->evaluation.root.cipher;
	struct esc_result all = { 0 };
	int rc = select_states(round, &scratch, *text, &all, err);
	bool written =
		rc == 0 && esc_write_states(transaction->arena, name, *text, cipher, all.rotations,
					    all.rotation_count, text, &(struct esc_err){ 0 }) == 0;
	for (size_t i = 0; rc == 0 && i < all.rotation_count; i++) {
		const struct esc_rotation *one = &all.rotations[i];
		struct esc_err cause = { 0 };
		if (!written && esc_write_states(transaction->arena, name, *text, cipher, one, 1,
						 text, &cause) < 0)
			set_outcome(round->job, one->path, cause.msg);
		rc = esc_journal_remove(transaction, one->path, err);
	}
	return rc;
}

static bool any_failed(const struct esc_rotation_job *job) {
	for (size_t i = 0; i < job->result->count; i++)
		if (job->result->items[i].failure)
			return true;
	return false;
}

/* This checks no right and changes no grant, because what has been rotated must be saved. */
static int plan_write_back(struct esc_transaction *transaction, void *context,
			   struct esc_err *err) {
	struct round *round = context;
	struct esc_rotation_job *job = round->job;
	struct esc_record *record = transaction->record;
	struct esc_revision_info saved = { 0 };
	struct esc_str stored = { 0 };
	int rc = esc_rotation_lock_renew(round->lock, transaction, err);
	if (rc == 0)
		rc = latest_saved(transaction->service->repo, record, transaction->arena, &saved,
				  err);
	if (rc == 0)
		rc = esc_transaction_text(transaction, record, record->latest, &stored, err);
	struct esc_str text = stored;
	if (rc == 0)
		rc = write_states(round, transaction, &text, err);
	if (rc != 0)
		return rc;

	saved.made = transaction->stamp;
	if (text.ptr != stored.ptr)
		esc_transaction_add_revision(transaction, record, saved, text);
	job->result->revision = text.ptr != stored.ptr ? record->latest : 0;
	struct esc_event event = event_of(round, "rotate", any_failed(job) ? -EIO : 0);
	event.revision = record->latest;
	event.subjects = round->evaluation.subjects;
	ESC_APPEND(transaction->arena, transaction->change.events, transaction->change.event_count,
		   event);
	job->result->record = (struct esc_rotation_record){
		.id = esc_str_of(round->id),
		.environment = record->id,
		.started = { round->started, transaction->caller->uid },
		.ended = transaction->stamp.time,
		.before = round->evaluation.record->latest,
		.after = job->result->revision,
		.items = job->result->items,
		.count = job->result->count,
	};
	esc_rotation_history_add(transaction, &job->result->record);
	return job->finish ? job->finish(job, transaction, err) : 0;
}

static int evaluate(struct round *round, struct esc_err *err) {
	struct esc_evaluation *evaluation = &round->evaluation;
	int rc = check(round, err);
	if (rc == 0)
		rc = esc_evaluate_revision(evaluation, evaluation->record->latest, err);
	/* The pending records keep what has been done, for whoever runs the schedule next. */
	if (esc_rotation_lock_is_abandoned(round->lock)) {
		evaluation->result.rotation_count = 0;
		return esc_fail(err, -ECANCELED, "it was abandoned");
	}
	for (size_t i = 0; i < evaluation->result.rotation_count; i++)
		if (evaluation->result.rotations[i].status == ESC_ROTATION_NOT_EVALUATED) {
			esc_diagnostics_write(round->job->request->diagnostics,
					      &evaluation->result.diagnostics, ESC_ERROR);
			break;
		}
	return rc;
}

static int run_round(struct esc_rotation_job *job, const struct esc_rotation_lock *lock,
		     struct esc_names paths, struct esc_err *err) {
	ESC_ARENA(arena);
	/* The cache may not have heard of the previous rotation yet, so the repository is read. */
	struct esc_record record;
	int rc = esc_service_sync(lock->service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = ESC_REPO_CALL(lock->service, record, &lock->name, &arena, &record, err);
	if (rc == 0)
		rc = esc_authz_rights(&record, lock->caller, ESC_MAY_SAVE, err);
	if (rc != 0)
		return rc;
	struct round round = {
		.job = job,
		.lock = lock,
		.resolve_options = { .caller = lock->caller,
				     .rotate = rotate_site,
				     .context = &round },
		.evaluation = { .service = lock->service,
				.arena = &arena,
				.record = &record,
				.user = lock->caller->uid,
				.author = lock->caller,
				.resolve_options = &round.resolve_options,
				.rotate_paths = paths },
		.started = esc_clock_wall(),
	};
	rc = esc_uuid_random(job->request->arena, &round.id, err);
	if (rc == 0)
		rc = evaluate(&round, err);
	if (!round.evaluation.result.rotation_count) {
		struct esc_event event = event_of(&round, "rotate", rc);
		if (round.evaluation.subjects.count)
			event.subjects = round.evaluation.subjects;
		(void)esc_audit_record(lock->service, &event, ESC_BLOCKING, &(struct esc_err){ 0 });
		return rc;
	}
	uint32_t earlier = job->result->revision;
	int saved = esc_rotation_lock_transact(lock, plan_write_back, &round, err);
	if (saved < 0 || !job->result->revision)
		job->result->revision = earlier;
	return saved < 0 ? esc_fail(err, saved, "cannot save the new state") : rc;
}

/* The first round is saved before this one ends the credential that was current. */
static int rotate_again(struct esc_rotation_job *job, const struct esc_rotation_lock *lock,
			struct esc_err *err) {
	struct esc_names paths = { 0 };
	for (size_t i = 0; i < job->result->count; i++)
		if (!job->result->items[i].failure)
			ESC_APPEND(job->request->arena, paths.items, paths.count,
				   job->result->items[i].path);
	return paths.count ? run_round(job, lock, paths, err) : 0;
}

static void warn_of_tags(struct esc_service *service, const struct esc_rotation_job *job) {
	ESC_ARENA(arena);
	struct esc_record record;
	if (ESC_REPO_CALL(service, record, &job->args->name, &arena, &record,
			  &(struct esc_err){ 0 }) == 0)
		esc_pinned_warn_of_tags(service, &record, NULL, job->request->diagnostics);
}

int esc_rotation_job_run(struct esc_rotation_job *job) {
	struct esc_service *service = job->request->service;
	struct esc_err *err = job->request->err;
	struct esc_rotation_lock lock = { .service = service,
					  .caller = job->request->caller,
					  .name = job->args->name,
					  .abandoned = job->request->deadline.abandoned };
	int rc = esc_rotation_lock_take(&lock, err);
	if (rc < 0)
		return rc;
	rc = job->may_start ? job->may_start(job, err) : 0;
	if (rc == 0)
		rc = run_round(job, &lock, job->args->paths, err);
	if (rc == 0 && job->args->revokes)
		rc = rotate_again(job, &lock, err);
	esc_rotation_lock_release(&lock);
	if (job->result->revision)
		warn_of_tags(service, job);
	return rc == 0 && job->request->arena->exhausted ? esc_fail_memory(err) : rc;
}

static int rotate(struct esc_request *request, const struct esc_rotate_args *args,
		  struct esc_rotate_result *result) {
	return esc_rotation_job_run(
		&(struct esc_rotation_job){ .request = request, .args = args, .result = result });
}

static void code_args(struct esc_codec *codec, struct esc_rotate_args *args) {
	esc_code_target(codec, &args->name);
	ESC_CODE_LIST(codec, "paths", args->paths.items, args->paths.count, esc_code_bytes);
	esc_code_flag(codec, "revokes", &args->revokes);
}

static void code_rotated(struct esc_codec *outer, const char *key, struct esc_rotated *rotated) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "path", &rotated->path);
	esc_code_text(&codec, "failure", &rotated->failure);
}

static void code_result(struct esc_codec *codec, const struct esc_rotate_args *args,
			struct esc_rotate_result *result) {
	(void)args;
	ESC_CODE_NUMBER(codec, "revision", result->revision, UINT32_MAX);
	ESC_CODE_LIST(codec, "rotated", result->items, result->count, code_rotated);
}

ESC_DEFINE_OP(esc_rotate_op, "rotate",
	      ESC_OP_ON_ENV | ESC_OP_MUTATES | ESC_OP_SLOW | ESC_OP_PARTIAL, rotate, code_args,
	      code_result);
