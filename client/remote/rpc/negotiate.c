/* A connection to `escfs serve` that uses the RPC or the ESC API, as the server's version requires,
 * and switches when the server is replaced. */
#include <stdlib.h>

#include "client/remote/esc/conn.h"
#include "client/remote/rpc/conn.h"
#include "core/api/server_request.h"
#include "core/base/thread.h"

/* A newer server answers the ESC API as before, so only asking reveals an upgrade. */
#define RECHECK_INTERVAL (5 * ESC_SECOND)

struct negotiator {
	struct esc_conn conn;
	const struct esc_endpoint *endpoint;
	struct esc_conn *rpc, *rest;
	pthread_mutex_t mutex; /* for the members below, and the reuse_time of `rest` */
	bool uses_rpc;
	int64_t checked; /* when the server was last asked for its version, on the steady clock */
};

static struct esc_conn *current(struct negotiator *negotiator) {
	ESC_LOCKED(&negotiator->mutex);
	if (negotiator->rest->reuse_time != negotiator->conn.reuse_time)
		negotiator->rest->reuse_time = negotiator->conn.reuse_time;
	return negotiator->uses_rpc ? negotiator->rpc : negotiator->rest;
}

/* True for one caller in each interval. */
static bool claim_recheck(struct negotiator *negotiator) {
	ESC_LOCKED(&negotiator->mutex);
	int64_t now = esc_clock_monotonic();
	if (now - negotiator->checked < RECHECK_INTERVAL)
		return false;
	negotiator->checked = now;
	return true;
}

/* Changes nothing unless the server answers. */
static int negotiate(struct negotiator *negotiator, struct esc_deadline deadline) {
	ESC_ARENA(arena);
	const struct esc_http_request request = { .url = ESC_STR("/api/user"), .may_repeat = true };
	struct esc_http_reply reply;
	int rc = esc_endpoint_call(negotiator->endpoint, &request, deadline, &arena, &reply,
				   &(struct esc_err){ 0 });
	if (rc != 0 || reply.outcome != 0)
		return rc != 0 ? rc : reply.outcome;
	ESC_LOCKED(&negotiator->mutex);
	negotiator->uses_rpc = esc_str_is(esc_http_reply_header(&reply, ESC_PROTOCOL_HEADER),
					  ESC_PROTOCOL_VERSION);
	return 0;
}

/* An operation is sent again only after a result that proves that it has not run. */
static int call(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
		const void *args, void *result) {
	struct negotiator *negotiator = (struct negotiator *)conn;
	struct esc_conn *first = current(negotiator);
	int rc = first->call(first, op, request, args, result);
	bool may_have_changed = first == negotiator->rpc
					? rc == ESC_RPC_NO_ROUTE
					: rc == -ENOSYS && claim_recheck(negotiator);
	if (!may_have_changed)
		return rc;
	if (negotiate(negotiator, request->deadline) == ESC_OUTAGE && rc == ESC_RPC_NO_ROUTE) {
		esc_err_clear(request->err);
		return esc_fail(request->err, ESC_OUTAGE, "%s has stopped answering",
				negotiator->endpoint->address);
	}
	struct esc_conn *second = current(negotiator);
	if (second != first) {
		esc_err_clear(request->err);
		rc = second->call(second, op, request, args, result);
	}
	return rc == ESC_RPC_NO_ROUTE ? -ENOTSUP : rc;
}

static void close_conn(struct esc_conn *conn) {
	struct negotiator *negotiator = (struct negotiator *)conn;
	esc_conn_free(negotiator->rpc);
	esc_conn_free(negotiator->rest);
	free(negotiator);
}

struct esc_conn *esc_server_conn_new(const struct esc_endpoint *endpoint, struct esc_str protocol,
				     const char *login, const char *default_org) {
	struct negotiator *negotiator = malloc(sizeof(*negotiator));
	if (!negotiator)
		return NULL;
	*negotiator = (struct negotiator){
		.conn = { .call = call,
			  .close = close_conn,
			  .login = login,
			  .default_org = default_org,
			  .is_escfs = true },
		.endpoint = endpoint,
		.rpc = esc_rpc_conn_new(endpoint, login, default_org),
		.rest = esc_rest_conn_new(endpoint, login, default_org),
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.uses_rpc = esc_str_is(protocol, ESC_PROTOCOL_VERSION),
		.checked = esc_clock_monotonic(),
	};
	if (negotiator->rpc && negotiator->rest)
		return &negotiator->conn;
	close_conn(&negotiator->conn);
	return NULL;
}
