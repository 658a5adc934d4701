/* One run of a schedule. It moves the due entry on in the commit that saves the new states. So
 * however many schedulers try, it happens once, and one that is cut short is still due. */
#include "core/service/rotation/schedule.h"

#include <unistd.h>

#include "core/base/utf8.h"
#include "core/base/uuid.h"
#include "core/service/rotation/cron.h"
#include "core/service/rotation/rotate.h"
#include "core/service/runtime/accounts.h"

enum {
	FAILURE_BYTES_MAX = 400
};

struct run {
	struct esc_service *service;
	const struct esc_due_entry *due_entry;
	struct esc_err failure; /* empty if there is none */
};

/* A run has the groups that its author has now, not those from when the schedule was set. */
static int find_author(uid_t uid, struct esc_arena *arena, struct esc_caller *ret,
		       struct esc_err *err) {
	static const gid_t none[1];
	struct esc_gids listed;
	int rc = esc_user_groups(
		&(struct esc_group_query){ .uid = uid, .freshness = ESC_LAST_KNOWN }, arena,
		&listed, err);
	bool has_groups = rc == 0 && listed.count;
	*ret = (struct esc_caller){ .uid = uid,
				    .gid = has_groups ? listed.items[0] : (gid_t)-1,
				    .pid = getpid(),
				    .groups = has_groups ? listed.items : none,
				    .group_count = listed.count };
	return rc;
}

/* ESC_SCHEDULE_CHANGED if it has changed. */
static int read_due_entry(const struct run *run, struct esc_arena *arena,
			  struct esc_metadata_item *ret, struct esc_err *err) {
	int rc = ESC_REPO_CALL(run->service, metadata, NULL,
			       esc_due_entry_name(arena, &run->due_entry->id), arena, ret, err);
	return rc == 0 && ret->version != run->due_entry->version ? ESC_SCHEDULE_CHANGED : rc;
}

/* Reads the record without an access check. -ENOENT, with no message, if it is gone. */
static int read_environment(const struct run *run, struct esc_arena *arena, struct esc_record *ret,
			    struct esc_err *err) {
	int rc = ESC_REPO_CALL(run->service, record, &run->due_entry->name, arena, ret, err);
	return rc == 0 && !(ret->exists && esc_id_eq(&ret->id, &run->due_entry->id)) ? -ENOENT : rc;
}

static int check_still_due(struct esc_rotation_job *job, struct esc_err *err) {
	int rc = read_due_entry(job->context, job->request->arena, &(struct esc_metadata_item){ 0 },
				err);
	return rc != 0 ? rc
		       : read_environment(job->context, job->request->arena,
					  &(struct esc_record){ 0 }, err);
}

static const char *shortened(struct esc_arena *arena, const char *failure) {
	struct esc_str text = { failure, strnlen(failure, FAILURE_BYTES_MAX) };
	while (esc_utf8_plain_length(text) == SIZE_MAX)
		text.len--;
	return esc_arena_copy(arena, text).ptr;
}

/* The next time is counted from now, so any number of missed ones make one run. */
static int add_to_history(const struct run *run, struct esc_transaction *transaction,
			  const struct esc_record *record, uint32_t revision, struct esc_err *err) {
	struct esc_arena *arena = transaction->arena;
	int64_t now = transaction->stamp.time;
	struct esc_schedule_run done = { .time = now, .revision = revision };
	if (run->failure.msg[0])
		done.failure = shortened(arena, run->failure.msg);
	struct esc_schedule schedule;
	struct esc_metadata_item metadata;
	int rc = esc_schedule_read(run->service->repo, record, arena, &schedule, &metadata, err);
	if (rc != 0 || !schedule.id)
		return rc;
	rc = read_due_entry(run, arena, &(struct esc_metadata_item){ 0 }, err);
	if (rc == ESC_SCHEDULE_CHANGED) /* edited while it ran */
		rc = 0;
	else if (rc == 0 && schedule.timing.cron)
		rc = esc_cron_next(esc_str_of(schedule.timing.cron),
				   ESC_MAX(now, run->due_entry->due), &schedule.next, err);
	else
		schedule.next = 0;
	if (rc == 0)
		rc = esc_uuid_random(arena, &done.id, err);
	ESC_APPEND(arena, schedule.runs, schedule.run_count, done);
	return rc != 0 ? rc : esc_schedule_write(transaction, record, &schedule, metadata, err);
}

static int finish(struct esc_rotation_job *job, struct esc_transaction *transaction,
		  struct esc_err *err) {
	struct run *run = job->context;
	esc_err_clear(&run->failure);
	for (size_t i = 0; i < job->result->count && !run->failure.msg[0]; i++)
		if (job->result->items[i].failure)
			esc_err_prefix(&run->failure, "%s: %s",
				       ESC_QUOTE(job->result->items[i].path),
				       job->result->items[i].failure);
	return add_to_history(run, transaction, transaction->record, job->result->revision, err);
}

/* For a run that did not get as far as its rotators. */
static int plan_failure(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct run *run = context;
	struct esc_record *record = ESC_NEW(transaction->arena, struct esc_record, 1);
	if (!record)
		return esc_fail_memory(err);
	struct esc_metadata_item due_entry;
	int rc = read_environment(run, transaction->arena, record, err);
	bool is_gone = rc == -ENOENT;
	if (rc == 0 || is_gone)
		rc = read_due_entry(run, transaction->arena, &due_entry, err);
	if (rc != 0)
		return rc;
	if (is_gone) {
		esc_err_clear(&run->failure);
		due_entry.is_announced = true;
		esc_transaction_remove_metadata(transaction, NULL, due_entry);
		return 0;
	}
	rc = add_to_history(run, transaction, record, 0, err);
	/* Another scheduler may have failed alike, and recorded it between those two reads. */
	return rc != 0 ? rc : read_due_entry(run, transaction->arena, &due_entry, err);
}

int esc_schedule_run(struct esc_service *service, const struct esc_due_entry *due_entry,
		     const atomic_bool *abandoned, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_BUF(diagnostics);
	struct esc_caller author;
	int rc = find_author(due_entry->author, &arena, &author, err);
	if (rc != 0) /* an outage, through which the run stays due */
		return rc;
	struct run run = { .service = service, .due_entry = due_entry };
	struct esc_err cause = { 0 };
	const struct esc_request request = { .service = service,
					     .caller = &author,
					     .arena = &arena,
					     .diagnostics = &diagnostics,
					     .deadline.abandoned = abandoned,
					     .err = &cause };
	const struct esc_rotate_args args = { .name = due_entry->name };
	struct esc_rotation_job job = { .request = &request,
					.args = &args,
					.result = &(struct esc_rotate_result){ 0 },
					.may_start = check_still_due,
					.finish = finish,
					.context = &run };
	rc = esc_rotation_job_run(&job);
	if (rc == ESC_SCHEDULE_CHANGED || (rc < 0 && *abandoned))
		return 0;
	bool is_rotators = rc == 0;
	if (rc < 0) {
		run.failure = cause;
		rc = esc_transact(service, &author, &(struct esc_name){ 0 }, "rotate", plan_failure,
				  &run, err);
	}
	if (rc == 0 && run.failure.msg[0]) {
		if (is_rotators) /* its reason may quote a vendor, so it is not logged */
			run.failure = (struct esc_err){
				"a rotator failed; the schedule's history has the reason"
			};
		esc_err_prefix(&run.failure, "the scheduled rotation of %s failed",
			       due_entry->name.text);
		esc_service_report(service, &run.failure);
	}
	return rc == ESC_SCHEDULE_CHANGED ? 0 : rc;
}
