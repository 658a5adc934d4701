#include "client/providers/rotators/role.h"

#include <inttypes.h>
#include <openssl/x509.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/providers/rotators/generate.h"
#include "client/providers/rotators/host.h"
#include "client/providers/rotators/libpq.h"
#include "client/providers/scrub.h"
#include "client/providers/table.h"
#include "core/lang/fields.h"

/* libpq looks in the home folder for any file that it is not given. This one cannot exist. */
#define NO_FILE "/dev/null/none"

struct session {
	const struct esc_invocation *call;
	PGconn *connection;
	char *verifier, *quoted_verifier, *quoted_role;
};

static void session_done(struct session *session) {
	esc_pq.freemem(session->verifier);
	esc_pq.freemem(session->quoted_verifier);
	esc_pq.freemem(session->quoted_role);
	esc_pq.finish(session->connection);
}

static const char *first_variable(void) {
	for (char **each = environ; *each; each++)
		if (esc_str_starts(esc_str_of(*each), "PG") && strchr(*each, '='))
			return *each;
	return NULL;
}

void esc_role_forget_variables(void) {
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

static int fail_with(const struct session *session, const char *words, struct esc_err *err) {
	ESC_SCRUBBER(scrubber,
		     esc_str_of(words ? words : esc_pq.errorMessage(session->connection)));
	esc_scrub(&scrubber,
		  esc_field_text(session->call->inputs, "database.managingUser.password"));
	if (session->verifier)
		esc_scrub(&scrubber, esc_str_of(session->verifier));
	return esc_scrub_fail(&scrubber, session->call, -EREMOTEIO, err);
}

static int await(const struct session *session, short events, struct esc_err *err) {
	for (int nap; (nap = esc_deadline_nap(session->call->deadline));)
		if (poll(&(struct pollfd){ esc_pq.socket(session->connection), events }, 1, nap) >
		    0)
			return 0;
	return esc_fail(err, -ETIMEDOUT, "the server did not answer in time");
}

static void ignore_notice(void *context, const char *notice) {
	(void)context, (void)notice;
}

static const char *setting(const struct esc_invocation *call, const char *path,
			   const char *otherwise) {
	const struct esc_value *database = esc_field(call->inputs, "database");
	return esc_arena_copy(call->arena, esc_field_text_or(database, path, otherwise)).ptr;
}

/* The host's name is given for each address, and serves only to check a certificate. */
static PGconn *start(const struct esc_invocation *call, const char *host, struct esc_names found) {
	const struct esc_provider_setup *setup = call->setup;
	struct esc_arena *arena = call->arena;
	ESC_BUF(names);
	ESC_BUF(addresses);
	for (size_t i = 0; i < found.count; i++) {
		esc_buf_printf(&names, "%s%s", i ? "," : "", host);
		esc_buf_printf(&addresses, "%s%s", i ? "," : "", found.items[i].ptr);
	}
	const char *mode = setting(call, "sslMode", "prefer");
	const char *trusted =
		setup->network.ca_file ? setup->network.ca_file : X509_get_default_cert_file();
	const char *const settings[][2] = {
		{ "host", esc_buf_keep(&names, arena).ptr },
		{ "hostaddr", esc_buf_keep(&addresses, arena).ptr },
		{ "port",
		  esc_arena_printf(arena, "%zu", esc_field_count(call->inputs, "database.port", 0))
			  .ptr },
		{ "dbname", setting(call, "database", "") },
		{ "user", setting(call, "managingUser.username", "") },
		{ "password", setting(call, "managingUser.password", "") },
		{ "application_name", "escfs" },
		{ "client_encoding", "UTF8" },
		{ "gssencmode", "disable" },
		{ "sslmode", mode },
		{ "sslrootcert", strcmp(mode, "verify-full") == 0 ? trusted : NO_FILE },
		{ "sslcert", NO_FILE },
		{ "sslkey", NO_FILE },
		{ "sslcrl", NO_FILE },
		{ "passfile", NO_FILE },
	};
	const char *keys[ESC_COUNT(settings) + 1] = { 0 }, *values[ESC_COUNT(settings) + 1] = { 0 };
	for (size_t i = 0; i < ESC_COUNT(settings); i++) {
		keys[i] = settings[i][0];
		values[i] = settings[i][1];
	}
	return arena->exhausted ? NULL : esc_pq.connectStartParams(keys, values, false);
}

static int log_in(struct session *session, struct esc_err *err) {
	const struct esc_invocation *call = session->call;
	const struct esc_provider_setup *setup = call->setup;
	if (first_variable())
		return esc_fail(err, -EINVAL, "a PG* variable is set, which libpq would obey");
	const char *host = setting(call, "host", "");
	struct esc_names found;
	int rc = esc_host_resolve(host, setup->network.denied, call->deadline, call->arena, &found,
				  err);
	if (rc != 0)
		return rc;
	session->connection = start(call, host, found);
	if (!session->connection)
		return esc_fail_memory(err);
	esc_pq.setNoticeProcessor(session->connection, ignore_notice, NULL);
	PostgresPollingStatusType step = esc_pq.status(session->connection) == CONNECTION_BAD
						 ? PGRES_POLLING_FAILED
						 : PGRES_POLLING_WRITING;
	while (step != PGRES_POLLING_OK) {
		if (step == PGRES_POLLING_FAILED)
			return fail_with(session, NULL, err);
		rc = await(session, step == PGRES_POLLING_READING ? POLLIN : POLLOUT, err);
		if (rc < 0)
			return rc;
		step = esc_pq.connectPoll(session->connection);
	}
	return 0;
}

/* Returns 1 for a statement that succeeded, and 0 once there are no more. */
static int next_result(const struct session *session, struct esc_err *err) {
	PGconn *connection = session->connection;
	for (int unsent; (unsent = esc_pq.flush(connection)) || esc_pq.isBusy(connection);) {
		int rc = unsent < 0 ? fail_with(session, NULL, err)
				    : await(session, unsent ? POLLIN | POLLOUT : POLLIN, err);
		if (rc < 0)
			return rc;
		if (!esc_pq.consumeInput(connection))
			return fail_with(session, NULL, err);
	}
	PGresult *result = esc_pq.getResult(connection);
	int rc = result != NULL;
	if (result && esc_pq.resultStatus(result) != PGRES_COMMAND_OK)
		rc = fail_with(session, esc_pq.resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
			       err);
	esc_pq.clear(result);
	return rc;
}

/* The server is sent a verifier, so no log of its statements can hold the password. It is given the
 * deadline too, or it could act once another rotation has begun. */
static int alter(struct session *session, const char *role, const char *password,
		 struct esc_err *err) {
	PGconn *connection = session->connection;
	session->verifier = esc_pq.encryptPasswordConn(connection, password, role, "scram-sha-256");
	if (session->verifier)
		session->quoted_verifier = esc_pq.escapeLiteral(connection, session->verifier,
								strlen(session->verifier));
	if (session->quoted_verifier)
		session->quoted_role = esc_pq.escapeIdentifier(connection, role, strlen(role));
	if (!session->quoted_role || esc_pq.setnonblocking(connection, true) < 0)
		return fail_with(session, NULL, err);
	int64_t left = esc_deadline_left(session->call->deadline) / ESC_MILLISECOND;
	if (!left)
		return esc_fail(err, -ETIMEDOUT, "no time was left");
	struct esc_str statements = esc_arena_printf(
		session->call->arena,
		"SET LOCAL statement_timeout = %" PRId64 "; ALTER USER %s WITH PASSWORD %s", left,
		session->quoted_role, session->quoted_verifier);
	if (session->call->arena->exhausted)
		return esc_fail_memory(err);
	int rc = esc_pq.sendQuery(connection, statements.ptr) ? 1 : fail_with(session, NULL, err);
	while (rc > 0)
		rc = next_result(session, err);
	return rc;
}

int esc_role_set_password(const struct esc_invocation *call, struct esc_str role,
			  struct esc_str password, struct esc_err *err) {
	int rc = esc_pq_load(err);
	if (rc < 0)
		return rc;
	ESC_AUTO(session_done) struct session session = { call };
	rc = log_in(&session, err);
	if (rc != 0)
		return esc_fail(err, rc, "cannot connect to the database");
	rc = alter(&session, esc_arena_copy(call->arena, role).ptr,
		   esc_arena_copy(call->arena, password).ptr, err);
	return rc < 0 ? esc_fail(err, rc, "cannot set the password") : 0;
}
