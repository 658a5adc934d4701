/* Rotations, and their schedule. */
#include <stdlib.h>

#include "client/remote/esc/ops.h"

static bool has_succeeded(const struct esc_value *object, const char *path) {
	return esc_str_starts_nocase(esc_field_text(object, path), "succe");
}

static const char *failure_of(struct esc_arena *arena, const struct esc_value *object) {
	struct esc_str message = esc_rest_line(arena, object, "errorMessage");
	return message.len ? message.ptr : "the service gives no reason";
}

static int read_rotation(struct esc_talk *talk, const struct esc_value *event,
			 struct esc_rotating *rotating) {
	struct esc_arena *arena = rotating->arena;
	const struct esc_value *list = esc_rest_collection(event, "rotations", ESC_ARRAY);
	bool is_explained = has_succeeded(event, "status");
	if (!event)
		return esc_talk_garbled(talk, "result of the rotation");
	rotating->revision = esc_rest_number(event, "postRotationRevision");
	if (rotating->revision == esc_rest_number(event, "preRotationRevision"))
		rotating->revision = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct esc_rotated item = { esc_rest_line(arena, list->items[i],
							  "environmentPath") };
		if (!has_succeeded(list->items[i], "status"))
			item.failure = failure_of(arena, list->items[i]);
		is_explained |= item.failure != NULL;
		ESC_APPEND(arena, rotating->items, rotating->count, item);
	}
	if (arena->exhausted)
		return esc_fail_memory(talk->err);
	if (esc_str_is(esc_field_text(event, "status"), "in_progress"))
		return esc_fail(talk->err, -EINPROGRESS, "the rotation of %s has not ended yet",
				talk->name.text);
	return is_explained ? 0
			    : esc_fail(talk->err, -EREMOTEIO, "the rotation of %s failed: %s",
				       talk->name.text, failure_of(&talk->scratch, event));
}

int esc_rest_rotate(struct esc_desk *desk, struct esc_rotating *rotating, struct esc_err *err) {
	if (rotating->revokes)
		return esc_fail(err, -ENOTSUP,
				"this service has no --revoke; rotate twice to replace both "
				"credentials");
	ESC_TALK(talk, esc_rest_link(desk), rotating->name, err,
		 { esc_clock_steady() + ESC_REST_ROTATE_TIMEOUT, rotating->abandoned });
	const struct esc_maker maker = { .arena = &talk.scratch };
	size_t count = rotating->paths.count;
	const struct esc_value **paths = ESC_NEW(maker.arena, const struct esc_value *, count);
	for (size_t i = 0; paths && i < count; i++)
		paths[i] = esc_make_string(&maker, rotating->paths.items[i]);
	struct esc_question question = { .method = "POST",
					 .path = "/rotate",
					 .json = ESC_OBJECT_OF(
						 maker.arena,
						 { "paths", esc_make_array(&maker, paths, count) }),
					 .wants_json = true,
					 .conflict = -EBUSY,
					 .diagnostics = rotating->diagnostics };
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(&talk, &question, &answer);
	const struct esc_value *event = esc_field(answer.json, "secretRotationEvent");
	/* A rotator that failed may be among the diagnostics too, and the others have rotated. */
	if (rc == -EBADMSG && esc_rest_collection(event, "rotations", ESC_ARRAY)->count &&
	    !has_succeeded(event, "status")) {
		esc_err_clear(err);
		rc = 0;
	}
	return rc != 0 ? rc : read_rotation(&talk, event, rotating);
}

static struct esc_question about_schedule(struct esc_talk *talk, const char *id,
					  const char *suffix) {
	if (!id)
		return (struct esc_question){ .path = "/schedules", .wants_json = true };
	return (struct esc_question){
		/* An empty id would name the list. */
		.path = ESC_TALK_TEXT(talk, "/schedules/%s%s",
				      id[0] ? esc_talk_escape(talk, esc_str_of(id)) : "-", suffix),
		.wants_json = true,
		.missing = ESC_TALK_TEXT(talk, "%s has no schedule %s", talk->name.text,
					 ESC_QUOTE_TEXT(id)),
	};
}

static int oldest_first(const void *left, const void *right) {
	const struct esc_schedule_run *a = left, *b = right;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->revision > b->revision) - (a->revision < b->revision);
}

static int read_runs(struct esc_talk *talk, struct esc_arena *arena,
		     struct esc_schedule *schedule) {
	struct esc_question question = about_schedule(talk, schedule->id, "/history");
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(talk, &question, &answer);
	const struct esc_value *list =
		esc_rest_collection(answer.json, "scheduleHistoryEvents", ESC_ARRAY);
	for (size_t i = 0; rc == 0 && i < list->count; i++) {
		const struct esc_value *item = list->items[i];
		struct esc_schedule_run run = { .id = esc_rest_line(arena, item, "id").ptr,
						.time = esc_rest_time(item, "executed"),
						.revision = esc_rest_number(item, "version") };
		if (esc_str_is(esc_field_text(item, "result"), "failed"))
			run.failure = "";
		else if (!has_succeeded(item, "result"))
			run.failure = esc_rest_line(arena, item, "result").ptr;
		ESC_APPEND(arena, schedule->runs, schedule->run_count, run);
	}
	if (schedule->runs)
		qsort(schedule->runs, schedule->run_count, sizeof(*schedule->runs), oldest_first);
	return arena->exhausted ? esc_fail_memory(talk->err) : rc;
}

int esc_rest_schedule(struct esc_desk *desk, const struct esc_name *name, const char *id,
		      struct esc_arena *arena, struct esc_schedule *ret, struct esc_err *err) {
	ESC_TALK(talk, esc_rest_link(desk), *name, err);
	struct esc_question question = about_schedule(&talk, id, "");
	struct esc_rest_answer answer;
	*ret = (struct esc_schedule){ 0 };
	int rc = esc_talk_ask(&talk, &question, &answer);
	const struct esc_value *list = esc_rest_collection(answer.json, "schedules", ESC_ARRAY);
	if (rc != 0 || (!id && !list->count))
		return rc;
	const struct esc_value *item = id ? answer.json : list->items[0];
	struct esc_str cron = esc_rest_line(arena, item, "scheduleCron");
	ret->id = esc_rest_line(arena, item, "id").ptr;
	ret->timing = (struct esc_timing){ cron.len ? cron.ptr : NULL,
					   esc_rest_time(item, "scheduleOnce") };
	ret->set.time = esc_rest_time(item, "modified");
	if (!esc_value_is_true(esc_field(item, "paused")))
		ret->next = esc_rest_time(item, "nextExecution");
	return ret->id[0] ? read_runs(&talk, arena, ret) : esc_talk_garbled(&talk, "schedule");
}

int esc_rest_change_schedule(struct esc_desk *desk, struct esc_scheduling *scheduling,
			     struct esc_err *err) {
	ESC_TALK(talk, esc_rest_link(desk), scheduling->name, err);
	const struct esc_timing *timing = scheduling->timing;
	struct esc_question question = about_schedule(&talk, scheduling->id, "");
	question.method = !timing ? "DELETE" : scheduling->id ? "PATCH" : "POST";
	question.wants_json = !scheduling->id;
	const struct esc_value *all_paths =
		ESC_OBJECT_OF(&talk.scratch, { "environmentPath", esc_talk_string(&talk, "") });
	if (timing)
		question.json = ESC_OBJECT_OF(
			&talk.scratch, { "scheduleCron", esc_talk_string(&talk, timing->cron) },
			{ "scheduleOnce", esc_time_string(&talk.scratch, timing->once) },
			{ "secretRotationRequest", scheduling->id ? NULL : all_paths });
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(&talk, &question, &answer);
	if (rc != 0 || scheduling->id)
		return rc;
	scheduling->id = esc_rest_line(scheduling->arena, answer.json, "id").ptr;
	return scheduling->id[0] ? 0 : esc_talk_garbled(&talk, "schedule");
}
