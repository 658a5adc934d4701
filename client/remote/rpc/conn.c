#include "client/remote/rpc/conn.h"

#include <stdlib.h>

#include "core/api/rpc/protocol.h"
#include "core/api/server_request.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"

/* Time for ten providers in a row, each at its limit. */
#define SLOW_TIMEOUT (10 * ESC_SECOND * ESC_CALL_SECONDS_MAX)

enum {
	/* A large definition gets more time: it has to be sent, checked and stored. */
	BYTES_PER_SECOND = ESC_MIB / 4
};

struct rpc_conn {
	struct esc_conn conn;
	const struct esc_endpoint *endpoint;
};

static struct esc_deadline deadline_for(const struct esc_op *op, struct esc_deadline given,
					size_t bytes) {
	if (!given.at)
		given.at = esc_clock_monotonic() +
			   (op->flags & ESC_OP_SLOW ? SLOW_TIMEOUT : ESC_ENDPOINT_TIMEOUT) +
			   (int64_t)(bytes / BYTES_PER_SECOND) * ESC_SECOND;
	return given;
}

/* Replaces control characters, since a server's message reaches terminals and logs. */
static void explain(struct esc_err *err, struct esc_str words) {
	struct esc_err line = { 0 };
	for (size_t len = 0; words.len;) {
		struct esc_rune rune = esc_utf8_next(words);
		struct esc_str shown = esc_rune_is_displayable(rune)
					       ? esc_str_slice(words, 0, rune.len)
					       : ESC_STR("?");
		if (len + shown.len >= sizeof(line.msg))
			break;
		memcpy(line.msg + len, shown.ptr, shown.len);
		len += shown.len;
		words = esc_str_from(words, rune.len);
	}
	if (line.msg[0])
		esc_err_prefix(err, "%s", line.msg);
}

/* The request did not get as far as its operation, so the reply is the ESC API's. */
static int fail_by_status(const struct esc_op *op, struct esc_str sent,
			  const struct esc_http_reply *reply, struct esc_arena *arena,
			  struct esc_err *err) {
	if (reply->status == 404)
		return esc_fail(err, ESC_RPC_NO_ROUTE,
				"%s lacks the operation \"%s\"; upgrade its escfs", reply->origin,
				op->name);
	const struct esc_value *body = NULL;
	(void)esc_json_read(&(struct esc_value_builder){ .arena = arena }, reply->body, &body,
			    &(struct esc_err){ 0 });
	const struct esc_value *words = esc_value_member(body, ESC_STR("message"));
	if (words && words->kind == ESC_STRING && !esc_http_is_echo(words->text, sent))
		explain(err, words->text);
	int rc = reply->status == 413 ? -EFBIG : esc_negative(reply->outcome);
	return esc_fail(err, rc, "%s answered with status %d", reply->origin, reply->status);
}

static int fail_outcome_unknown(const struct esc_op *op, int rc, struct esc_err *err) {
	return op->flags & ESC_OP_IDEMPOTENT
		       ? rc
		       : esc_fail(err, rc, "it is not known whether the change was made");
}

static int call(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
		const void *args, void *result) {
	struct esc_err *err = request->err;
	ESC_ARENA(scratch);
	ESC_BUF(body);
	int rc = esc_code_request(&(struct esc_message){ .out = &body, .arena = &scratch }, op,
				  (void *)args, err);
	if (rc != 0)
		return rc;

	bool was_sent = false;
	const struct esc_http_request http = {
		.url = esc_arena_printf(&scratch, ESC_RPC_PREFIX "%s", op->name),
		.content_type = ESC_JSON_TYPE,
		.body = esc_buf_str(&body),
		.may_repeat = op->flags & ESC_OP_IDEMPOTENT,
		.ret_was_sent = &was_sent,
	};
	struct esc_http_reply reply;
	rc = esc_endpoint_call(((struct rpc_conn *)conn)->endpoint, &http,
			       deadline_for(op, request->deadline, body.len), &scratch, &reply,
			       err);
	if (rc != 0)
		return rc == -EKEYREJECTED || !was_sent ? rc : fail_outcome_unknown(op, rc, err);
	if (reply.status != 200) {
		rc = fail_by_status(op, http.body, &reply, &scratch, err);
		return reply.status / 100 == 4 ? rc : fail_outcome_unknown(op, rc, err);
	}

	struct esc_reply read = { .diagnostics = request->diagnostics,
				  .withheld = request->withheld,
				  .result = result };
	rc = esc_code_reply(&(struct esc_message){ .in = reply.body, .arena = request->arena }, op,
			    args, &read, err);
	if (rc != 0)
		return fail_outcome_unknown(
			op, esc_fail(err, rc, "cannot read the reply of %s", reply.origin), err);
	explain(err, read.explanation);
	return read.outcome;
}

static void close_conn(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_rpc_conn_new(const struct esc_endpoint *endpoint, const char *login,
				  const char *default_org) {
	struct rpc_conn *rpc = malloc(sizeof(*rpc));
	if (!rpc)
		return NULL;
	*rpc = (struct rpc_conn){ .conn = { .call = call,
					    .close = close_conn,
					    .login = login,
					    .default_org = default_org },
				  .endpoint = endpoint };
	return &rpc->conn;
}
