#include "core/service/rotation/schedule.h"

#include "core/base/uuid.h"
#include "core/service/rotation/cron.h"
#include "core/service/rotation/schedule_note.h"

static int check_id(const struct esc_record *record, const struct esc_schedule *schedule,
		    const char *id, struct esc_err *err) {
	if (schedule->id && strcmp(schedule->id, id) == 0)
		return 0;
	return esc_fail(err, -ENOENT, "%s has no schedule %s; see `escfs env schedule list`",
			record->name.text, ESC_QUOTE_TEXT(id));
}

int esc_schedule_get(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *name, const char *id, struct esc_arena *arena,
		     struct esc_schedule *ret, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, name, ESC_READ, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	rc = esc_schedule_read(service->source, record, arena, ret, &(struct esc_note){ 0 }, err);
	/* A reason may tell of rotate-only inputs. */
	bool may_rotate = esc_policy_allows(&record->policy, caller, ESC_MAY_SAVE);
	for (size_t i = 0; rc == 0 && !may_rotate && i < ret->run_count; i++)
		if (ret->runs[i].failure)
			ret->runs[i].failure = "";
	return rc == 0 && id ? check_id(record, ret, id, err) : rc;
}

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

/* With no id, there need be none. */
static int read_to_change(struct esc_transaction *transaction, const char *id,
			  struct esc_schedule *ret, struct esc_note *ret_note,
			  struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_schedule_read(transaction->service->source, record, transaction->arena,
				       ret, ret_note, err);
	return rc == 0 && id ? check_id(record, ret, id, err) : rc;
}

static void audit(struct esc_transaction *transaction, const char *verb, const char *id) {
	struct esc_str detail = esc_arena_printf(transaction->arena, "%s %s", verb, id);
	esc_transaction_audit(transaction, transaction->record,
			      (struct esc_event){ .detail = detail });
}

struct pausing {
	const char *id;
	bool pause;
};

static int plan_pause(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct pausing *pausing = context;
	struct esc_schedule schedule;
	struct esc_note note;
	int rc = read_to_change(transaction, pausing->id, &schedule, &note, err);
	if (rc != 0 || (pausing->pause ? !schedule.next : !esc_schedule_is_paused(&schedule)))
		return rc;
	schedule.next = pausing->pause ? 0 : schedule.timing.once;
	if (!pausing->pause) {
		schedule.set = transaction->mark;
		if (schedule.timing.cron)
			rc = first_time(&schedule.timing, schedule.set.time, &schedule.next, err);
	}
	audit(transaction, pausing->pause ? "pause" : "resume", pausing->id);
	return rc != 0 ? rc
		       : esc_schedule_write(transaction, transaction->record, &schedule, note, err);
}

int esc_schedule_pause(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_name *name, const char *id, bool pause,
		       struct esc_err *err) {
	return esc_transact(service, caller, name, "schedule", plan_pause,
			    &(struct pausing){ id, pause }, err);
}

struct changing {
	const struct esc_scheduling *scheduling;
	const char *new_id;
};

static int plan_change(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct changing *changing = context;
	const struct esc_scheduling *scheduling = changing->scheduling;
	const struct esc_record *record = transaction->record;
	struct esc_schedule schedule;
	struct esc_note note;
	int rc = read_to_change(transaction, scheduling->id, &schedule, &note, err);
	int64_t next = 0;
	if (rc == 0 && !scheduling->id && schedule.id)
		return esc_fail(err, -EEXIST, "%s already has the schedule %s; edit or remove it",
				record->name.text, schedule.id);
	if (rc == 0 && scheduling->timing)
		rc = first_time(scheduling->timing, transaction->mark.time, &next, err);
	if (rc != 0)
		return rc;

	const char *id = scheduling->id ? scheduling->id : changing->new_id;
	const char *verb = !scheduling->timing ? "remove" : scheduling->id ? "edit" : "new";
	audit(transaction, verb, id);
	if (!scheduling->timing)
		return esc_schedule_write(transaction, record, &(struct esc_schedule){ 0 }, note,
					  err);
	schedule.next = esc_schedule_is_paused(&schedule) ? 0 : next;
	schedule.id = id;
	schedule.timing = *scheduling->timing;
	schedule.set = transaction->mark;
	return esc_schedule_write(transaction, record, &schedule, note, err);
}

int esc_schedule_change(struct esc_service *service, const struct esc_caller *caller,
			struct esc_scheduling *scheduling, struct esc_err *err) {
	struct changing changing = { scheduling };
	int rc = scheduling->id ? 0 : esc_uuid_draw(scheduling->arena, &changing.new_id, err);
	if (rc == 0)
		rc = esc_transact(service, caller, &scheduling->name, "schedule", plan_change,
				  &changing, err);
	if (rc == 0 && !scheduling->id)
		scheduling->id = changing.new_id;
	return rc;
}
