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

static int read_rotation(struct esc_rest_session *session, const struct esc_value *event,
			 struct esc_rotate_result *result) {
	struct esc_arena *arena = session->request->arena;
	const struct esc_value *list = esc_rest_collection(event, "rotations", ESC_ARRAY);
	bool is_explained = has_succeeded(event, "status");
	if (!event)
		return esc_rest_malformed(session, "result of the rotation");
	result->revision = esc_rest_number(event, "postRotationRevision");
	if (result->revision == esc_rest_number(event, "preRotationRevision"))
		result->revision = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct esc_rotated item = { esc_rest_line(arena, list->items[i],
							  "environmentPath") };
		if (!has_succeeded(list->items[i], "status"))
			item.failure = failure_of(arena, list->items[i]);
		is_explained |= item.failure != NULL;
		ESC_APPEND(arena, result->items, result->count, item);
	}
	if (arena->exhausted)
		return esc_fail_memory(session->err);
	if (esc_str_is(esc_field_text(event, "status"), "in_progress"))
		return esc_fail(session->err, -EINPROGRESS, "the rotation of %s has not ended yet",
				session->name.text);
	return is_explained ? 0
			    : esc_fail(session->err, -EREMOTEIO, "the rotation of %s failed: %s",
				       session->name.text, failure_of(&session->scratch, event));
}

int esc_rest_rotate(struct esc_rest_session *session, const struct esc_rotate_args *args,
		    struct esc_rotate_result *result) {
	if (args->revokes)
		return esc_fail(session->err, -ENOTSUP,
				"this service has no --revoke; rotate twice to replace both "
				"credentials");
	session->deadline.at = esc_clock_monotonic() + ESC_REST_ROTATE_TIMEOUT;
	const struct esc_value_builder builder = { .arena = &session->scratch };
	size_t count = args->paths.count;
	const struct esc_value **paths = ESC_NEW(builder.arena, const struct esc_value *, count);
	for (size_t i = 0; paths && i < count; i++)
		paths[i] = esc_make_string(&builder, args->paths.items[i]);
	struct esc_rest_request rest_request = {
		.method = "POST",
		.path = "/rotate",
		.json = ESC_OBJECT_OF(builder.arena,
				      { "paths", esc_make_array(&builder, paths, count) }),
		.wants_json = true,
		.conflict = -EBUSY,
		.diagnostics = session->request->diagnostics
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	const struct esc_value *event = esc_field(response.json, "secretRotationEvent");
	/* A rotator that failed may be among the diagnostics too, and the others have rotated. */
	if (rc == -EBADMSG && esc_rest_collection(event, "rotations", ESC_ARRAY)->count &&
	    !has_succeeded(event, "status")) {
		esc_err_clear(session->err);
		rc = 0;
	}
	return rc != 0 ? rc : read_rotation(session, event, result);
}

static struct esc_rest_request about_schedule(struct esc_rest_session *session, const char *id,
					      const char *suffix) {
	if (!id)
		return (struct esc_rest_request){ .path = "/schedules", .wants_json = true };
	return (struct esc_rest_request){
		/* An empty id would name the list. */
		.path = ESC_REST_SESSION_TEXT(
			session, "/schedules/%s%s",
			id[0] ? esc_rest_session_escape(session, esc_str_of(id)) : "-", suffix),
		.wants_json = true,
		.missing = ESC_REST_SESSION_TEXT(session, "%s has no schedule %s",
						 session->name.text, ESC_QUOTE_TEXT(id)),
	};
}

static int oldest_first(const void *left, const void *right) {
	const struct esc_schedule_run *a = left, *b = right;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->revision > b->revision) - (a->revision < b->revision);
}

static int read_runs(struct esc_rest_session *session, struct esc_arena *arena,
		     struct esc_schedule *schedule) {
	struct esc_rest_request rest_request = about_schedule(session, schedule->id, "/history");
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	const struct esc_value *list =
		esc_rest_collection(response.json, "scheduleHistoryEvents", ESC_ARRAY);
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
	return arena->exhausted ? esc_fail_memory(session->err) : rc;
}

int esc_rest_schedule(struct esc_rest_session *session, const struct esc_schedule_args *args,
		      struct esc_schedule *ret) {
	struct esc_arena *arena = session->request->arena;
	const char *id = args->id;
	struct esc_rest_request rest_request = about_schedule(session, id, "");
	struct esc_rest_response response;

	int rc = esc_rest_send(session, &rest_request, &response);
	const struct esc_value *list = esc_rest_collection(response.json, "schedules", ESC_ARRAY);
	if (rc != 0 || (!id && !list->count))
		return rc;
	const struct esc_value *item = id ? response.json : list->items[0];
	struct esc_str cron = esc_rest_line(arena, item, "scheduleCron");
	ret->id = esc_rest_line(arena, item, "id").ptr;
	ret->timing = (struct esc_timing){ cron.len ? cron.ptr : NULL,
					   esc_rest_time(item, "scheduleOnce") };
	ret->set.time = esc_rest_time(item, "modified");
	if (!esc_value_is_true(esc_field(item, "paused")))
		ret->next = esc_rest_time(item, "nextExecution");
	return ret->id[0] ? read_runs(session, arena, ret)
			  : esc_rest_malformed(session, "schedule");
}

int esc_rest_change_schedule(struct esc_rest_session *session,
			     const struct esc_change_schedule_args *args, const char **result) {
	const struct esc_timing *timing = args->timing;
	struct esc_rest_request rest_request = about_schedule(session, args->id, "");
	rest_request.method = !timing ? "DELETE" : args->id ? "PATCH" : "POST";
	rest_request.wants_json = !args->id;
	const struct esc_value *all_paths = ESC_OBJECT_OF(
		&session->scratch, { "environmentPath", esc_rest_session_string(session, "") });
	if (timing)
		rest_request.json = ESC_OBJECT_OF(
			&session->scratch,
			{ "scheduleCron", esc_rest_session_string(session, timing->cron) },
			{ "scheduleOnce", esc_time_string(&session->scratch, timing->once) },
			{ "secretRotationRequest", args->id ? NULL : all_paths });
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	*result = args->id;
	if (rc != 0 || args->id)
		return rc;
	*result = esc_rest_line(session->request->arena, response.json, "id").ptr;
	return **result ? 0 : esc_rest_malformed(session, "schedule");
}
