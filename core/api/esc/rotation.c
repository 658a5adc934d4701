/* Rotating now, and the history of that. */
#include "core/api/esc/diagnostics.h"
#include "core/api/esc/emit.h"
#include "core/api/esc/handlers.h"
#include "core/model/user.h"
#include "core/service/rotation/history.h"

/* `esc` crashes on a failure without a message. */
static void write_outcome(struct esc_buf *buf, const char *failure) {
	esc_emit_text(buf, "status", failure ? "failed" : "succeeded");
	if (failure)
		esc_emit_text(buf, "errorMessage", failure[0] ? failure : "the rotation failed");
}

static void write_rotation(const struct esc_api_call *call, const char *key,
			   const struct esc_rotation_record *record) {
	struct esc_buf *buf = call->reply;
	char environment[2 * sizeof(record->environment.bytes) + 1];
	esc_hex(record->environment.bytes, sizeof(record->environment.bytes), environment);
	esc_emit_begin(buf, key, '{');
	esc_emit_str(buf, "id", record->id);
	esc_emit_text(buf, "environmentId", environment);
	esc_emit_time(buf, "created", record->started.time, ESC_TIME_RFC_3339);
	esc_emit_time(buf, "completed", record->ended, ESC_TIME_RFC_3339);
	esc_emit_text(buf, "userID", esc_user_name(record->started.uid).text);
	esc_emit_number(buf, "preRotationRevision", record->before);
	if (record->after)
		esc_emit_number(buf, "postRotationRevision", record->after);

	const char *failure = NULL;
	esc_emit_begin(buf, "rotations", '[');
	for (size_t i = 0; i < record->count; i++) {
		esc_emit_begin(buf, NULL, '{');
		esc_emit_str(buf, "id",
			     esc_arena_printf(call->arena, "%.*s-%zu", (int)record->id.len,
					      record->id.ptr, i + 1));
		esc_emit_str(buf, "environmentPath", record->items[i].path);
		write_outcome(buf, record->items[i].failure);
		esc_buf_putc(buf, '}');
		failure = failure ? failure : record->items[i].failure;
	}
	esc_buf_putc(buf, ']');
	write_outcome(buf, failure);
	esc_buf_putc(buf, '}');
}

int esc_api_rotate(struct esc_api_call *call) {
	const struct esc_value *paths =
		esc_api_member(call, esc_api_body(call), "paths", ESC_ARRAY);
	struct esc_rotating rotating = { .name = call->ref.name,
					 .arena = call->arena,
					 .diagnostics = &call->diagnostics };
	for (size_t i = 0; paths && i < paths->count && !call->flaw; i++)
		if (paths->items[i]->kind == ESC_STRING)
			ESC_APPEND(call->arena, rotating.paths.items, rotating.paths.count,
				   paths->items[i]->text);
		else
			esc_api_reject(call, "paths must hold only strings");
	/* With no path, everything would be rotated. */
	if (!call->flaw && call->arena->exhausted)
		return esc_fail_memory(call->err);
	int rc = call->flaw ? call->flaw
			    : esc_env_rotate(call->service, call->caller, &rotating, call->err);
	if (rc != 0)
		return rc;
	esc_buf_putc(call->reply, '{');
	esc_emit_str(call->reply, "id", rotating.record.id);
	esc_api_diagnostics(call);
	write_rotation(call, "secretRotationEvent", &rotating.record);
	esc_buf_putc(call->reply, '}');
	return 0;
}

int esc_api_list_rotations(struct esc_api_call *call) {
	struct esc_rotation_history history;
	int rc = esc_rotation_history(call->service, call->caller, &call->ref.name, call->arena,
				      &history, call->err);
	if (rc != 0)
		return rc;
	esc_buf_puts(call->reply, "{\"events\":[");
	for (size_t i = 0; i < history.count; i++)
		write_rotation(call, NULL, &history.items[i]);
	esc_buf_puts(call->reply, "]}");
	return 0;
}
