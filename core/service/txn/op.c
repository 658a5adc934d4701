#include "core/service/txn/op.h"

#include <stdlib.h>

#include "core/base/debug.h"
#include "core/model/user.h"

const struct esc_name *esc_op_target(const struct esc_op *op, const void *args) {
	static const struct esc_name root;
	return op->flags & (ESC_OP_ON_NAME | ESC_OP_ON_ENV) ? args : &root;
}

void esc_code_no_args(struct esc_codec *codec, void *args) {
	(void)codec, (void)args;
}

void esc_code_no_result(struct esc_codec *codec, const void *args, void *result) {
	(void)codec, (void)args, (void)result;
}

int esc_call(struct esc_conn *conn, const struct esc_op *op, const void *args, void *result,
	     struct esc_request request) {
	ESC_ARENA(scratch);
	struct esc_err ignored = { 0 };
	/* The operation gets a buffer of its own, so that it can empty it before a retry. */
	ESC_BUF(diagnostics);
	struct esc_buf *wanted = request.diagnostics;
	request.diagnostics = &diagnostics;
	request.arena = request.arena ? request.arena : &scratch;
	request.err = request.err ? request.err : &ignored;
	result = result ? memset(result, 0, op->result_size)
			: esc_arena_array(&scratch, 1, op->result_size);
	if (!result)
		return esc_fail_memory(request.err);

	int64_t start = esc_debug_start();
	int rc = conn->call(conn, op, &request, args, result);
	const struct esc_name *target = esc_op_target(op, args);
	esc_debug_since(start, "operation %s%s%s: %s", op->name, target->level ? " " : "",
			target->text, esc_result_name(rc));
	if (wanted && diagnostics.len)
		esc_buf_add(wanted, esc_buf_str(&diagnostics));
	return rc;
}

/* The dispatcher. Every operation that a service runs passes here, whichever way it came in, so a
 * check on all changes (ESC_OP_MUTATES) belongs here. */
static int dispatch(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
		    const void *args, void *result) {
	(void)conn;
	const struct esc_name *target = esc_op_target(op, args);
	if (op->flags & ESC_OP_ON_ENV && target->level != ESC_ENV)
		return esc_fail(request->err, -EINVAL, "%s does not name an environment",
				ESC_QUOTE_TEXT(target->text));
	return op->run(request, args, result);
}

static void keep_open(struct esc_conn *conn) {
	(void)conn;
}

int esc_dispatch(const struct esc_op *op, const void *args, void *result,
		 struct esc_request request) {
	struct esc_conn conn = { .call = dispatch, .close = keep_open };
	return esc_call(&conn, op, args, result, request);
}

struct local_conn {
	struct esc_conn conn;
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_user_name login;
};

static int call_as_user(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
			const void *args, void *result) {
	const struct local_conn *local = (struct local_conn *)conn;
	request->service = local->service;
	request->caller = local->caller;
	return dispatch(conn, op, request, args, result);
}

static void close_conn(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_conn_new(struct esc_service *service, const struct esc_caller *caller) {
	struct local_conn *local = malloc(sizeof(*local));
	if (!local)
		return NULL;
	*local = (struct local_conn){ .conn = { .call = call_as_user,
						.close = close_conn,
						.login = local->login.text,
						.default_org = local->login.text },
				      .service = service,
				      .caller = caller,
				      .login = esc_user_name(caller->uid) };
	return &local->conn;
}
