/* Evaluation: sessions, and checks. */
#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"
#include "core/base/budget.h"
#include "core/format/format.h"
#include "core/service/session/session.h"

static bool is_unsaved(const struct esc_api_call *call) {
	return call->ref.name.level == ESC_ORG;
}

static const char *root_name(const struct esc_api_call *call) {
	return is_unsaved(call) ? ESC_UNSAVED_NAME : call->ref.name.text;
}

static struct esc_evaluate_args args_of(struct esc_api_call *call) {
	if (is_unsaved(call))
		esc_meter_restrict();
	return (struct esc_evaluate_args){ .open.ref = call->ref,
					   .unsaved = is_unsaved(call) ? &call->http->body : NULL };
}

int esc_api_open(struct esc_api_call *call) {
	struct esc_open_session_args args = { .evaluate = args_of(call),
					      .sessions = call->http->sessions };
	struct esc_str duration = esc_api_query(call, "duration"), id;
	if (duration.len && !esc_duration_parse(duration, &args.evaluate.open.lifetime))
		return esc_fail(call->err, -EINVAL, "duration must be like 2h0m0s");
	int rc = ESC_API_RUN(call, esc_open_session_op, &args, &id);
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_out_str(call->reply, "id", id);
	esc_out_close(call->reply, '}');
	return 0;
}

int esc_api_read(struct esc_api_call *call) {
	const struct esc_read_session_args args = { .name = call->ref.name,
						    .sessions = call->http->sessions,
						    .id = esc_str_of(call->item),
						    .property = esc_api_query(call, "property") };
	const struct esc_value *value;
	struct esc_path path;
	if (is_unsaved(call))
		esc_meter_restrict();
	int rc = ESC_API_RUN(call, esc_read_session_op, &args, &value);
	if (rc == 0)
		rc = esc_path_parse(call->arena, args.property, &path, call->err);
	if (rc == 0)
		rc = esc_refuse_binary(value, path, call->err);
	if (rc != 0)
		return rc;
	if (esc_fields_get(call->http->query, "property").ptr) {
		esc_shape_value(call->reply, value, root_name(call));
		return 0;
	}
	esc_out_open(call->reply, NULL, '{');
	esc_shape_properties(call->reply, value, root_name(call));
	esc_out_close(call->reply, '}');
	esc_buf_putc(call->reply->buf, '\n');
	return 0;
}

int esc_api_check(struct esc_api_call *call) {
	struct esc_evaluate_args args = args_of(call);
	args.check = true;
	args.hides_secrets = !esc_api_query_bool(call, "showSecrets");
	struct esc_opened opened;
	int rc = ESC_API_RUN(call, esc_evaluate_op, &args, &opened);
	if (rc == 0)
		rc = esc_refuse_binary(opened.value, (struct esc_path){ 0 }, call->err);
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_shape_exprs(call->reply, opened.document, call->arena);
	esc_shape_properties(call->reply, opened.value, root_name(call));
	esc_out_close(call->reply, '}');
	return 0;
}
