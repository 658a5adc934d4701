/* An environment's schedule, of which the API would allow several, and its runs. */

#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"

static int get(const struct esc_api_call *call, struct esc_schedule *ret) {
	const struct esc_schedule_args args = { .name = call->ref.name, .id = call->item };
	return ESC_API_RUN(call, esc_schedule_op, &args, ret);
}

static void write_schedule(const struct esc_api_call *call, const struct esc_schedule *schedule) {
	struct esc_json_writer *out = call->reply;
	int64_t last = schedule->run_count ? schedule->runs[schedule->run_count - 1].time : 0;
	esc_out_open(out, NULL, '{');
	esc_out_text(out, "id", schedule->id);
	esc_out_text(out, "orgID", esc_name_ancestor(&call->ref.name, ESC_ORG).text);
	esc_out_text(out, "kind", "environment_rotation");
	esc_out_bool(out, "paused", esc_schedule_is_paused(schedule));
	esc_shape_time(out, "created", schedule->set.time, ESC_TIME_MILLISECONDS);
	esc_shape_time(out, "modified", schedule->set.time, ESC_TIME_MILLISECONDS);
	esc_shape_time(out, "lastExecuted", last, ESC_TIME_MILLISECONDS);
	esc_shape_time(out, "nextExecution", schedule->next, ESC_TIME_MILLISECONDS);
	if (schedule->timing.cron)
		esc_out_text(out, "scheduleCron", schedule->timing.cron);
	else
		esc_shape_time(out, "scheduleOnce", schedule->timing.once, ESC_TIME_MILLISECONDS);
	esc_out_open(out, "definition", '{');
	esc_out_text(out, "environmentPath", "");
	esc_out_close(out, '}');
	esc_out_close(out, '}');
}

int esc_api_list_schedules(struct esc_api_call *call) {
	struct esc_schedule schedule;
	int rc = get(call, &schedule);
	if (rc != 0)
		return rc;
	esc_out_open_list(call->reply, "schedules");
	if (schedule.id)
		write_schedule(call, &schedule);
	esc_out_close_list(call->reply);
	return 0;
}

int esc_api_get_schedule(struct esc_api_call *call) {
	struct esc_schedule schedule;
	int rc = get(call, &schedule);
	if (rc == 0)
		write_schedule(call, &schedule);
	return rc;
}

/* Returns whether the body gives a timing. */
static bool read_timing(struct esc_api_call *call, struct esc_timing *ret) {
	const struct esc_value *body = esc_api_body(call);
	const struct esc_value *request =
		esc_api_member(call, body, "secretRotationRequest", ESC_OBJECT);
	const char *once = esc_api_text(call, body, "scheduleOnce");
	*ret = (struct esc_timing){ esc_api_text(call, body, "scheduleCron") };
	if (esc_api_text(call, request, "environmentPath"))
		esc_api_reject(call, "a schedule rotates the whole environment; leave "
				     "environmentPath empty");
	if (once ? ret->cron != NULL : !ret->cron && !call->item)
		esc_api_reject(call, "give either scheduleCron or scheduleOnce");
	if (once && !esc_time_parse_exactly(esc_str_of(once), &ret->once))
		esc_api_reject(call, "scheduleOnce must be a time, such as 2031-01-02T03:00:00Z");
	return once || ret->cron;
}

/* Creates a schedule, or changes the one that the path names. */
int esc_api_set_schedule(struct esc_api_call *call) {
	struct esc_timing timing;
	const struct esc_change_schedule_args args = { .name = call->ref.name,
						       .id = call->item,
						       .timing = &timing };
	int rc = read_timing(call, &timing)
			 ? ESC_API_RUN(call, esc_change_schedule_op, &args, &call->item)
			 : call->error;
	return rc != 0 ? rc : esc_api_get_schedule(call);
}

int esc_api_delete_schedule(struct esc_api_call *call) {
	const struct esc_change_schedule_args args = { .name = call->ref.name, .id = call->item };
	return ESC_API_RUN(call, esc_change_schedule_op, &args, NULL);
}

int esc_api_pause(struct esc_api_call *call) {
	const struct esc_pause_schedule_args args = { .name = call->ref.name,
						      .id = call->item,
						      .pause = true };
	return ESC_API_RUN(call, esc_pause_schedule_op, &args, NULL);
}

int esc_api_resume(struct esc_api_call *call) {
	const struct esc_pause_schedule_args args = { .name = call->ref.name, .id = call->item };
	return ESC_API_RUN(call, esc_pause_schedule_op, &args, NULL);
}

static struct esc_str result_of(const struct esc_schedule_run *run, struct esc_arena *arena) {
	if (!run->failure)
		return ESC_STR("succeeded");
	return esc_arena_printf(arena, "failed%s%s", run->failure[0] ? ": " : "", run->failure);
}

int esc_api_list_runs(struct esc_api_call *call) {
	struct esc_json_writer *out = call->reply;
	struct esc_schedule schedule;
	int rc = get(call, &schedule);
	if (rc != 0)
		return rc;
	esc_out_open_list(out, "scheduleHistoryEvents");
	for (size_t i = schedule.run_count; i-- > 0;) {
		const struct esc_schedule_run *run = &schedule.runs[i];
		esc_out_open(out, NULL, '{');
		esc_out_text(out, "id", run->id);
		esc_out_text(out, "scheduledActionID", schedule.id);
		esc_shape_time(out, "executed", run->time, ESC_TIME_MILLISECONDS);
		esc_out_number(out, "version", run->revision);
		esc_out_str(out, "result", result_of(run, call->arena));
		esc_out_close(out, '}');
	}
	esc_out_close_list(out);
	return 0;
}
