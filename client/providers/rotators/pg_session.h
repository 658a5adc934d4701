/* A connection to PostgreSQL as the managing user of a rotator's `database`, and libpq, which is
 * loaded on first use. A session borrows its call, owns its connection, and belongs to one
 * thread. */
#pragma once

#include <libpq-fe.h>

#include "core/base/dynlib.h"
#include "core/service/provider/provider.h"

/* libpq looks in the home folder for any file that it is not given. This one cannot exist. */
#define NO_FILE "/dev/null/none"

struct esc_pg_session {
	const struct esc_invocation *call;
	PGconn *connection;
	struct esc_deadline deadline;
	struct esc_str secrets[2]; /* to keep out of messages, beside the managing password */
};

#define ESC_PG_SESSION(name, invocation)                                                           \
	ESC_AUTO(esc_pg_session_done) struct esc_pg_session name = { (invocation) }

/* Tries each of the host's addresses in turn, until a server answers. libpq must be loaded. */
int esc_pg_log_in(struct esc_pg_session *session, struct esc_err *err);
void esc_pg_session_done(struct esc_pg_session *session);

/* Waits for poll(2) events on the connection, until the session's deadline. */
int esc_pg_await(const struct esc_pg_session *session, short events, struct esc_err *err);
/* Fails with the server's message or, if that is NULL, with libpq's. */
int esc_pg_fail(const struct esc_pg_session *session, const char *message, struct esc_err *err);

/* clang-format off */
#define ESC_PQ_FUNCTIONS(X) \
	X(clear) X(connectPoll) X(connectStartParams) X(consumeInput) X(encryptPasswordConn) \
	X(errorMessage) X(escapeIdentifier) X(escapeLiteral) X(finish) X(flush) X(freemem) \
	X(getResult) X(isBusy) X(resultErrorField) X(resultStatus) X(sendQuery) \
	X(setNoticeProcessor) X(setnonblocking) X(socket) X(sslInUse) X(status)
/* clang-format on */
#define ESC_PQ_FIELD(name) ESC_DYNLIB_FIELD(PQ, name)

extern struct esc_pq { ESC_PQ_FUNCTIONS(ESC_PQ_FIELD) } esc_pq;

/* Fills in esc_pq. Any thread may call. */
int esc_pq_load(struct esc_err *err);

/* The addresses of a host in a call's inputs, as text, less those that the call may not reach. It
 * fails if none is left. */
int esc_host_resolve_input(const struct esc_invocation *call, const char *host,
			   struct esc_names *ret, struct esc_err *err);
