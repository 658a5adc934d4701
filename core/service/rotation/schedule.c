#include "core/service/rotation/schedule.h"

#include "core/base/uuid.h"
#include "core/service/rotation/cron.h"

static int check_id(const struct esc_record *record, const struct esc_schedule *schedule,
		    const char *id, struct esc_err *err) {
	if (schedule->id && strcmp(schedule->id, id) == 0)
		return 0;
	return esc_fail(err, -ENOENT, "%s has no schedule %s; see `escfs env schedule list`",
			record->name.text, ESC_QUOTE_TEXT(id));
}

static int get_schedule(struct esc_request *request, const struct esc_schedule_args *args,
			struct esc_schedule *ret) {
	const struct esc_caller *caller = request->caller;
	struct esc_err *err = request->err;
	ESC_HELD(held);
	int rc = esc_authz_find(request->service, caller, &args->name, ESC_READ, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	rc = esc_schedule_read(request->service->repo, record, request->arena, ret,
			       &(struct esc_metadata_item){ 0 }, err);
	/* A reason may tell of rotate-only inputs. */
	bool may_rotate = esc_policy_allows(&record->policy, caller, ESC_MAY_SAVE);
	for (size_t i = 0; rc == 0 && !may_rotate && i < ret->run_count; i++)
		if (ret->runs[i].failure)
			ret->runs[i].failure = "";
	return rc == 0 && args->id ? check_id(record, ret, args->id, err) : rc;
}

static void code_timing(struct esc_codec *outer, const char *key, struct esc_timing *timing) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "cron", &timing->cron);
	if (!timing->cron)
		esc_code_signed(&codec, "once", &timing->once);
}

static void code_run(struct esc_codec *outer, const char *key, struct esc_schedule_run *run) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "id", &run->id);
	esc_codec_require(&codec, run->id, "id", "is missing");
	ESC_CODE_TIME(&codec, "time", run->time);
	ESC_CODE_NUMBER(&codec, "revision", run->revision, UINT32_MAX);
	esc_code_text(&codec, "failure", &run->failure);
}

static void code_get(struct esc_codec *codec, struct esc_schedule_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_text(codec, "id", &args->id);
}

static void code_schedule(struct esc_codec *outer, const struct esc_schedule_args *args,
			  struct esc_schedule *schedule) {
	ESC_CODEC_GROUP(codec, outer, "schedule");
	esc_code_text(&codec, "id", &schedule->id);
	esc_codec_require(&codec, schedule->id || !args->id, "id", "is missing");
	if (!schedule->id)
		return;
	code_timing(&codec, "timing", &schedule->timing);
	esc_code_author_stamp(&codec, "set", &schedule->set);
	ESC_CODE_TIME(&codec, "next", schedule->next);
	ESC_CODE_LIST(&codec, "runs", schedule->runs, schedule->run_count, code_run);
}

ESC_DEFINE_OP(esc_schedule_op, "schedule", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT, get_schedule,
	      code_get, code_schedule);

static int first_time(const struct esc_timing *timing, int64_t now, int64_t *ret,
		      struct esc_err *err) {
	if (timing->cron && strlen(timing->cron) > ESC_CRON_BYTES_MAX)
		return esc_fail(err, -EINVAL, "a cron expression can have %d bytes at most",
				ESC_CRON_BYTES_MAX);
	if (timing->cron)
		return esc_cron_next(esc_str_of(timing->cron), now, ret, err);
	*ret = timing->once;
	return timing->once > now ? 0 : esc_fail(err, -EINVAL, "the time must be in the future");
}

bool esc_schedule_is_paused(const struct esc_schedule *schedule) {
	bool has_run = schedule->run_count &&
		       schedule->runs[schedule->run_count - 1].time >= schedule->set.time;
	return schedule->id && !schedule->next && (schedule->timing.cron || !has_run);
}

/* Reads the schedule for a change. If `id` is NULL, the schedule need not exist. */
static int read_to_change(struct esc_transaction *transaction, const char *id,
			  struct esc_schedule *ret, struct esc_metadata_item *ret_metadata,
			  struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_schedule_read(transaction->service->repo, record, transaction->arena, ret,
				       ret_metadata, err);
	return rc == 0 && id ? check_id(record, ret, id, err) : rc;
}

static void audit(struct esc_transaction *transaction, const char *verb, const char *id) {
	struct esc_str detail = esc_arena_printf(transaction->arena, "%s %s", verb, id);
	esc_transaction_audit(transaction, transaction->record,
			      (struct esc_event){ .detail = detail });
}

static int plan_pause(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_pause_schedule_args *args = context;
	struct esc_schedule schedule;
	struct esc_metadata_item metadata;
	int rc = read_to_change(transaction, args->id, &schedule, &metadata, err);
	if (rc != 0 || (args->pause ? !schedule.next : !esc_schedule_is_paused(&schedule)))
		return rc;
	schedule.next = args->pause ? 0 : schedule.timing.once;
	if (!args->pause) {
		schedule.set = transaction->stamp;
		if (schedule.timing.cron)
			rc = first_time(&schedule.timing, schedule.set.time, &schedule.next, err);
	}
	audit(transaction, args->pause ? "pause" : "resume", args->id);
	return rc != 0 ? rc
		       : esc_schedule_write(transaction, transaction->record, &schedule, metadata,
					    err);
}

static int pause_schedule(struct esc_request *request, const struct esc_pause_schedule_args *args) {
	if (!args->id)
		return esc_fail(request->err, -EINVAL, "the schedule's id is missing");
	return esc_request_transact(request, &args->name, "schedule", plan_pause, args);
}

static void code_pause(struct esc_codec *codec, struct esc_pause_schedule_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_text(codec, "id", &args->id);
	esc_code_flag(codec, "pause", &args->pause);
}

ESC_DEFINE_CHANGE(esc_pause_schedule_op, "pause-schedule", ESC_OP_ON_ENV, pause_schedule,
		  code_pause);

struct schedule_change {
	const struct esc_change_schedule_args *args;
	const char *new_id;
};

static int plan_change(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct schedule_change *schedule_change = context;
	const struct esc_change_schedule_args *args = schedule_change->args;
	const struct esc_record *record = transaction->record;
	struct esc_schedule schedule;
	struct esc_metadata_item metadata;
	int rc = read_to_change(transaction, args->id, &schedule, &metadata, err);
	int64_t next = 0;
	if (rc == 0 && !args->id && schedule.id)
		return esc_fail(err, -EEXIST, "%s already has the schedule %s; edit or remove it",
				record->name.text, schedule.id);
	if (rc == 0 && args->timing)
		rc = first_time(args->timing, transaction->stamp.time, &next, err);
	if (rc != 0)
		return rc;

	const char *id = args->id ? args->id : schedule_change->new_id;
	const char *verb = !args->timing ? "remove" : args->id ? "edit" : "new";
	audit(transaction, verb, id);
	if (!args->timing)
		return esc_schedule_write(transaction, record, &(struct esc_schedule){ 0 },
					  metadata, err);
	schedule.next = esc_schedule_is_paused(&schedule) ? 0 : next;
	schedule.id = id;
	schedule.timing = *args->timing;
	schedule.set = transaction->stamp;
	return esc_schedule_write(transaction, record, &schedule, metadata, err);
}

static int change_schedule(struct esc_request *request, const struct esc_change_schedule_args *args,
			   const char **result) {
	if (!args->id && !args->timing)
		return esc_fail(request->err, -EINVAL,
				"the schedule has neither an id nor a timing");
	*result = args->id;
	int rc = args->id ? 0 : esc_uuid_random(request->arena, result, request->err);
	return rc != 0 ? rc
		       : esc_request_transact(request, &args->name, "schedule", plan_change,
					      &(struct schedule_change){ args, *result });
}

static void code_change(struct esc_codec *codec, struct esc_change_schedule_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_text(codec, "id", &args->id);
	ESC_CODE_OPTIONAL(codec, "timing", args->timing, code_timing);
}

static void code_id(struct esc_codec *codec, const struct esc_change_schedule_args *args,
		    const char **result) {
	(void)args;
	esc_code_text(codec, "id", result);
	esc_codec_require(codec, *result, "id", "is missing");
}

ESC_DEFINE_OP(esc_change_schedule_op, "change-schedule", ESC_OP_ON_ENV | ESC_OP_MUTATES,
	      change_schedule, code_change, code_id);
