/* Rotating now, and the history of that. */
#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"
#include "core/model/user.h"

/* `esc` crashes on a failure without a message. */
static void write_outcome(struct esc_json_writer *out, const char *failure) {
	esc_out_text(out, "status", failure ? "failed" : "succeeded");
	if (failure)
		esc_out_text(out, "errorMessage", failure[0] ? failure : "the rotation failed");
}

static void write_rotation(const struct esc_api_call *call, const char *key,
			   const struct esc_rotation_record *record) {
	struct esc_json_writer *out = call->reply;
	char environment[2 * sizeof(record->environment.bytes) + 1];
	esc_hex(record->environment.bytes, sizeof(record->environment.bytes), environment);
	esc_out_open(out, key, '{');
	esc_out_str(out, "id", record->id);
	esc_out_text(out, "environmentId", environment);
	esc_shape_time(out, "created", record->started.time, ESC_TIME_RFC_3339);
	esc_shape_time(out, "completed", record->ended, ESC_TIME_RFC_3339);
	esc_out_text(out, "userID", esc_user_name(record->started.uid).text);
	esc_out_number(out, "preRotationRevision", record->before);
	if (record->after)
		esc_out_number(out, "postRotationRevision", record->after);

	const char *failure = NULL;
	esc_out_open(out, "rotations", '[');
	for (size_t i = 0; i < record->count; i++) {
		esc_out_open(out, NULL, '{');
		esc_out_str(out, "id",
			    esc_arena_printf(call->arena, "%.*s-%zu", (int)record->id.len,
					     record->id.ptr, i + 1));
		esc_out_str(out, "environmentPath", record->items[i].path);
		write_outcome(out, record->items[i].failure);
		esc_out_close(out, '}');
		failure = failure ? failure : record->items[i].failure;
	}
	esc_out_close(out, ']');
	write_outcome(out, failure);
	esc_out_close(out, '}');
}

int esc_api_rotate(struct esc_api_call *call) {
	const struct esc_value *paths =
		esc_api_member(call, esc_api_body(call), "paths", ESC_ARRAY);
	struct esc_rotate_args args = { .name = call->ref.name };
	for (size_t i = 0; paths && i < paths->count && !call->error; i++)
		if (paths->items[i]->kind == ESC_STRING)
			ESC_APPEND(call->arena, args.paths.items, args.paths.count,
				   paths->items[i]->text);
		else
			esc_api_reject(call, "paths must hold only strings");
	/* With no path, everything would be rotated. */
	if (!call->error && call->arena->exhausted)
		return esc_fail_memory(call->err);
	struct esc_rotate_result result;
	int rc = ESC_API_RUN(call, esc_rotate_op, &args, &result);
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_out_str(call->reply, "id", result.record.id);
	esc_api_diagnostics(call);
	write_rotation(call, "secretRotationEvent", &result.record);
	esc_out_close(call->reply, '}');
	return 0;
}

int esc_api_list_rotations(struct esc_api_call *call) {
	struct esc_rotation_history history;
	int rc = ESC_API_RUN(call, esc_rotations_op, &call->ref.name, &history);
	if (rc != 0)
		return rc;
	esc_out_open_list(call->reply, "events");
	for (size_t i = 0; i < history.count; i++)
		write_rotation(call, NULL, &history.items[i]);
	esc_out_close_list(call->reply);
	return 0;
}
