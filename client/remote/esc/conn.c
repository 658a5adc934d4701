#include "client/remote/esc/conn.h"

#include <stdlib.h>

#include "client/remote/esc/ops.h"

struct rest_conn {
	struct esc_conn conn;
	const struct esc_endpoint *endpoint;
};

/* These give every adapter the one type that the table needs. */
#define ADAPT(name)                                                                                \
	static int adapt_##name(struct esc_rest_session *session, const void *args,                \
				void *result) {                                                    \
		return esc_rest_##name(session, args, result);                                     \
	}
#define ADAPT_CHANGE(name)                                                                         \
	static int adapt_##name(struct esc_rest_session *session, const void *args,                \
				void *result) {                                                    \
		(void)result;                                                                      \
		return esc_rest_##name(session, args);                                             \
	}
ESC_REST_OPS(ADAPT, ADAPT_CHANGE)

#define ROW(name) { &esc_##name##_op, adapt_##name },

static const struct adapter {
	const struct esc_op *op;
	int (*run)(struct esc_rest_session *session, const void *args, void *result);
} adapters[] = { ESC_REST_OPS(ROW, ROW) };

static int call(struct esc_conn *conn, const struct esc_op *op, struct esc_request *request,
		const void *args, void *result) {
	ESC_REST_SESSION(session, .endpoint = ((struct rest_conn *)conn)->endpoint,
			 .name = *esc_op_target(op, args), .err = request->err,
			 .deadline = request->deadline, .conn = conn, .request = request);
	for (size_t i = 0; i < ESC_COUNT(adapters); i++)
		if (adapters[i].op == op)
			return adapters[i].run(&session, args, result);
	return -ENOSYS;
}

static void close_conn(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_rest_conn_new(const struct esc_endpoint *endpoint, const char *login,
				   const char *default_org) {
	struct rest_conn *rest = malloc(sizeof(*rest));
	if (!rest)
		return NULL;
	*rest = (struct rest_conn){ .conn = { .call = call,
					      .close = close_conn,
					      .login = login,
					      .default_org = default_org },
				    .endpoint = endpoint };
	return &rest->conn;
}
