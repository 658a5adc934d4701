#include "client/providers/rotators/role.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/providers/rotators/pg_session.h"

/* Neon keeps its roles' passwords outside PostgreSQL too, and refuses a verifier in these words. */
#define NEON_REFUSAL "only supports being given plaintext passwords"

static const char *first_variable(void) {
	for (char **each = environ; *each; each++)
		if (esc_str_starts(esc_str_of(*each), "PG") && strchr(*each, '='))
			return *each;
	return NULL;
}

void esc_pg_unset_variables(void) {
	ESC_ARENA(arena);
	for (const char *variable; (variable = first_variable());) {
		struct esc_str name = { variable, strcspn(variable, "=") };
		if (unsetenv(esc_arena_copy(&arena, name).ptr) < 0)
			break;
	}
	/* A server may ask for Kerberos, which libpq would answer with this user's tickets. */
	(void)setenv("KRB5CCNAME", "FILE:" NO_FILE, 1);
	(void)setenv("KRB5_CLIENT_KTNAME", "FILE:" NO_FILE, 1);
}

static void free_pq_text(char **text) {
	esc_pq.freemem(*text);
}

#define PQ_TEXT(name) ESC_AUTO(free_pq_text) char *name

/* Returns 1 for a statement that succeeded, and 0 once there are no more. */
static int next_result(const struct esc_pg_session *session, struct esc_err *err) {
	PGconn *connection = session->connection;
	for (int unsent; (unsent = esc_pq.flush(connection)) || esc_pq.isBusy(connection);) {
		int rc = unsent < 0
				 ? esc_pg_fail(session, NULL, err)
				 : esc_pg_await(session, unsent ? POLLIN | POLLOUT : POLLIN, err);
		if (rc < 0)
			return rc;
		if (!esc_pq.consumeInput(connection))
			return esc_pg_fail(session, NULL, err);
	}
	PGresult *result = esc_pq.getResult(connection);
	int rc = result != NULL;
	if (result && esc_pq.resultStatus(result) != PGRES_COMMAND_OK) {
		const char *message = esc_pq.resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
		rc = message && strstr(message, NEON_REFUSAL) ? ESC_VERIFIER_REFUSED
							      : esc_pg_fail(session, message, err);
	}
	esc_pq.clear(result);
	return rc;
}

/* The statement carries the deadline as its timeout, or it could take effect after another
 * rotation has begun. */
static int alter_user(const struct esc_pg_session *session, struct esc_str role,
		      const char *password, struct esc_err *err) {
	PGconn *connection = session->connection;
	PQ_TEXT(quoted_role) = esc_pq.escapeIdentifier(connection, role.ptr, role.len);
	PQ_TEXT(quoted_password) = esc_pq.escapeLiteral(connection, password, strlen(password));
	if (!quoted_role || !quoted_password || esc_pq.setnonblocking(connection, true) < 0)
		return esc_pg_fail(session, NULL, err);
	int64_t left = esc_deadline_left(session->deadline) / ESC_MILLISECOND;
	struct esc_str statements = esc_arena_printf(session->call->arena,
						     "SET LOCAL statement_timeout = %" PRId64
						     "; ALTER USER %s WITH PASSWORD %s",
						     left, quoted_role, quoted_password);
	explicit_bzero(quoted_password, strlen(quoted_password));
	if (!left)
		return esc_fail(err, -ETIMEDOUT, "no time was left");
	if (session->call->arena->exhausted)
		return esc_fail_memory(err);
	int rc = esc_pq.sendQuery(connection, statements.ptr) ? 1 : esc_pg_fail(session, NULL, err);
	while (rc > 0)
		rc = next_result(session, err);
	return rc;
}

/* For a server that takes no verifier. */
static int send_password(const struct esc_pg_session *session, struct esc_str role,
			 const char *password, struct esc_err *err) {
	if (!esc_pq.sslInUse(session->connection))
		return esc_fail(
			err, -EPERM,
			"the server takes only the password itself, which is not sent without "
			"TLS");
	int rc = next_result(session, err); /* the end of the statements that were refused */
	if (rc == 0)
		rc = alter_user(session, role, password, err);
	return rc > 0 || rc == ESC_VERIFIER_REFUSED
		       ? esc_fail(err, -EPROTO, "the server refuses it")
		       : rc;
}

/* A SCRAM verifier is tried first, so that the server's statement log cannot hold the password. */
static int set_password(struct esc_pg_session *session, struct esc_str role, const char *password,
			struct esc_err *err) {
	PQ_TEXT(verifier) = esc_pq.encryptPasswordConn(session->connection, password, role.ptr,
						       "scram-sha-256");
	if (!verifier)
		return esc_pg_fail(session, NULL, err);
	session->secrets[0] = esc_str_of(password);
	session->secrets[1] = esc_arena_copy(session->call->arena, esc_str_of(verifier));
	int rc = alter_user(session, role, verifier, err);
	return rc == ESC_VERIFIER_REFUSED ? send_password(session, role, password, err) : rc;
}

int esc_role_set_password(const struct esc_invocation *call, struct esc_str role,
			  struct esc_str password, struct esc_err *err) {
	int rc = esc_pq_load(err);
	if (rc < 0)
		return rc;
	ESC_PG_SESSION(session, call);
	rc = first_variable()
		     ? esc_fail(err, -EINVAL, "a PG* variable is set, which libpq would obey")
		     : esc_pg_log_in(&session, err);
	if (rc != 0)
		return esc_fail(err, rc, "cannot connect to the database");
	rc = set_password(&session, esc_arena_copy(call->arena, role),
			  esc_arena_copy(call->arena, password).ptr, err);
	return rc < 0 ? esc_fail(err, rc, "cannot set the password") : 0;
}
