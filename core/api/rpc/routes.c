#include "core/api/rpc/routes.h"

#include "core/api/rpc/protocol.h"
#include "core/service/ops.h"

enum {
	PATH_PARTS = 4 /* those of ESC_RPC_PREFIX, and the operation */
};

/* Whatever comes of an operation, its reply has status 200: a status cannot tell an errno. */
int esc_rpc_answer(struct esc_server_request *exchange, struct esc_err *err) {
	struct esc_arena *arena = exchange->arena;
	bool is_call = exchange->path.count == PATH_PARTS && strcmp(exchange->method, "POST") == 0;
	const struct esc_op *op =
		is_call ? esc_op_find(exchange->path.items[PATH_PARTS - 1]) : NULL;
	if (!op)
		return esc_fail(err, -ENOENT, "there is no such route");
	if (exchange->query.count)
		return esc_fail(err, -EINVAL,
				"put the arguments in the body, and none in the query");
	void *args = esc_arena_array(arena, 1, op->args_size);
	void *result = esc_arena_array(arena, 1, op->result_size);
	if (!args || !result)
		return esc_fail_memory(err);
	int rc = esc_code_request(&(struct esc_message){ .in = exchange->body, .arena = arena }, op,
				  args, err);
	if (rc < 0)
		return rc == -EPROTO ? esc_fail(err, -EINVAL, "the request is malformed") : rc;

	ESC_BUF(diagnostics);
	ESC_BUF(withheld);
	struct esc_err failure = { 0 };
	const struct esc_request request = {
		.service = exchange->service,
		.caller = exchange->caller,
		.arena = arena,
		.diagnostics = &diagnostics,
		.withheld = &withheld,
		.may_defer = op->flags & ESC_OP_IDEMPOTENT && !exchange->is_overdue,
		.err = &failure,
	};
	rc = esc_dispatch(op, args, result, request);
	if (rc == ESC_PENDING && request.may_defer)
		return rc;
	struct esc_reply reply = { .outcome = rc,
				   .explanation = esc_str_of(failure.msg),
				   .diagnostics = &diagnostics,
				   .withheld = &withheld,
				   .result = result };
	exchange->content_type = ESC_JSON_TYPE;
	return esc_code_reply(&(struct esc_message){ .out = &exchange->reply, .arena = arena }, op,
			      args, &reply, err);
}
