/* A connection to PostgreSQL as the managing user of a rotator's `database`. */
#pragma once

#include "client/providers/rotators/libpq.h"
#include "core/service/provider/provider.h"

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
/* Fails with the server's words or, if they are NULL, with libpq's. */
int esc_pg_fail(const struct esc_pg_session *session, const char *words, struct esc_err *err);
