#include "client/providers/rotators/pg_session.h"

#include <openssl/x509.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/providers/common/redactor.h"
#include "client/providers/common/rotator.h"
#include "client/providers/common/vendor.h"
#include "client/providers/rotators/pg_tls.h"
#include "core/base/file.h"
#include "core/lang/value/fields.h"

enum {
	LOGIN_BYTES_MAX = 32 * 1024 /* that a server sends before it waits for an answer */
};

#define SYMBOL(name) ESC_DYNLIB_SYMBOL(esc_pq, PQ, name)

struct esc_pq esc_pq;
static struct esc_err failure;

static void load(void) {
	static const struct esc_symbol symbols[] = { ESC_PQ_FUNCTIONS(SYMBOL) };
	(void)esc_dynlib_load("libpq.so.5", symbols, ESC_COUNT(symbols), &failure);
}

int esc_pq_load(struct esc_err *err) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	return failure.msg[0] ? esc_fail(err, -EIO, "%s", failure.msg) : 0;
}

void esc_pg_session_done(struct esc_pg_session *session) {
	esc_pq.finish(session->connection);
	session->connection = NULL;
}

int esc_pg_fail(const struct esc_pg_session *session, const char *message, struct esc_err *err) {
	ESC_REDACTOR(redactor,
		     esc_str_of(message ? message : esc_pq.errorMessage(session->connection)));
	esc_redactor_add(&redactor,
			 esc_field_text(session->call->inputs, "database.managingUser.password"));
	for (size_t i = 0; i < ESC_COUNT(session->secrets); i++)
		if (session->secrets[i].len)
			esc_redactor_add(&redactor, session->secrets[i]);
	return esc_redactor_set_vendor_error(&redactor, session->call, -EREMOTEIO, err);
}

int esc_pg_await(const struct esc_pg_session *session, short events, struct esc_err *err) {
	struct pollfd socket = { .fd = esc_pq.socket(session->connection), .events = events };
	for (int wait_ms; (wait_ms = esc_deadline_poll_timeout(session->deadline));)
		if (poll(&socket, 1, wait_ms) > 0)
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

/* Chooses the file of CA certificates. libpq reads them only from a file, so a caCertificate
 * input goes into `memfd`, which must stay open while libpq connects. */
static int choose_ca_file(const struct esc_invocation *call, int *memfd, const char **ret,
			  struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	struct esc_str given = esc_field_text(call->inputs, "database.caCertificate");
	if (given.ptr) {
		*memfd = memfd_create("escfs-authorities", MFD_CLOEXEC);
		if (*memfd < 0 || esc_fd_write(*memfd, given) < 0)
			return esc_fail_errno(err, "cannot pass caCertificate to libpq");
		*ret = esc_arena_printf(call->arena, "/proc/self/fd/%d", *memfd).ptr;
		return 0;
	}
	if (!setup->network.ca_file && strcmp(setting(call, "sslMode", ""), "verify-ca") == 0)
		return esc_fail(
			err, -EINVAL,
			"verify-ca needs caCertificate or network.ca_file, since anyone can "
			"get a certificate from the system's authorities");
	*ret = setup->network.ca_file ? setup->network.ca_file : X509_get_default_cert_file();
	return 0;
}

/* The host's name serves only to check a certificate. */
static PGconn *start(const struct esc_invocation *call, const char *address, const char *mode,
		     const char *ca_file) {
	size_t port = esc_field_count(call->inputs, "database.port", 0);
	const char *const settings[][2] = {
		{ "host", setting(call, "host", "") },
		{ "hostaddr", address },
		{ "port", esc_arena_printf(call->arena, "%zu", port).ptr },
		{ "dbname", setting(call, "database", "") },
		{ "user", setting(call, "managingUser.username", "") },
		{ "password", setting(call, "managingUser.password", "") },
		{ "application_name", "escfs" },
		{ "client_encoding", "UTF8" },
		{ "gssencmode", "disable" },
		{ "sslmode", mode },
		{ "sslrootcert", esc_str_starts(esc_str_of(mode), "verify-") ? ca_file : NO_FILE },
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
	return call->arena->exhausted ? NULL : esc_pq.connectStartParams(keys, values, false);
}

/* libpq before version 16 sends the password to any server that asks for it, so without TLS the
 * server's messages are looked at before libpq reads them. */
static int refuse_cleartext(const struct esc_pg_session *session, struct esc_err *err) {
	if (esc_pq.status(session->connection) != CONNECTION_AWAITING_RESPONSE ||
	    esc_pq.sslInUse(session->connection))
		return 0;
	struct pollfd socket = { .fd = esc_pq.socket(session->connection), .events = POLLRDHUP };
	for (bool has_ended = false; esc_deadline_left(session->deadline);) {
		char bytes[LOGIN_BYTES_MAX];
		ssize_t count = recv(socket.fd, bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);
		enum esc_pg_request request =
			count > 0 ? esc_pg_request_of((struct esc_str){ bytes, (size_t)count })
				  : ESC_PG_INCOMPLETE;
		if (request == ESC_PG_CLEARTEXT)
			return esc_fail(
				err, -EPERM,
				"the server asks for the password in clear, and there is no "
				"TLS; turn on its TLS, or use scram-sha-256 in its pg_hba.conf");
		if (request == ESC_PG_OTHER || has_ended)
			return 0;
		has_ended = poll(&socket, 1, 1) > 0;
	}
	return esc_fail(err, -ETIMEDOUT, "the server did not answer in time");
}

/* `ret_reached` is whether the address accepted the connection. */
static int handshake(const struct esc_pg_session *session, bool *ret_reached, struct esc_err *err) {
	esc_pq.setNoticeProcessor(session->connection, ignore_notice, NULL);
	PostgresPollingStatusType step = esc_pq.status(session->connection) == CONNECTION_BAD
						 ? PGRES_POLLING_FAILED
						 : PGRES_POLLING_WRITING;
	while (step != PGRES_POLLING_OK) {
		if (step == PGRES_POLLING_FAILED)
			return esc_pg_fail(session, NULL, err);
		*ret_reached |= step == PGRES_POLLING_READING;
		int rc = esc_pg_await(session, step == PGRES_POLLING_READING ? POLLIN : POLLOUT,
				      err);
		if (rc == 0)
			rc = refuse_cleartext(session, err);
		if (rc < 0)
			return rc;
		step = esc_pq.connectPoll(session->connection);
	}
	return 0;
}

static int try_address(struct esc_pg_session *session, struct esc_str address, const char *ca_file,
		       bool *ret_reached, struct esc_err *err) {
	const struct esc_invocation *call = session->call;
	bool is_default = !esc_field(call->inputs, "database.sslMode");
	const char *default_mode = esc_field(call->inputs, "database.caCertificate")
					   ? "verify-full"
					   : esc_pg_default_ssl_mode(address.ptr);
	const char *mode = setting(call, "sslMode", default_mode);
	esc_pg_session_done(session);
	session->connection = start(call, address.ptr, mode, ca_file);
	if (!session->connection)
		return esc_fail_memory(err);
	int rc = handshake(session, ret_reached, err);
	if (rc == -EREMOTEIO && *ret_reached && is_default && strcmp(mode, "verify-full") == 0)
		return esc_fail(err, rc,
				"with the default sslMode, verify-full (see sslMode and "
				"caCertificate in escfs-rotation(7))");
	return rc;
}

int esc_pg_log_in(struct esc_pg_session *session, struct esc_err *err) {
	const struct esc_invocation *call = session->call;
	ESC_FD(memfd) = -1;
	const char *ca_file = NULL;
	struct esc_names found = { 0 };
	int rc = choose_ca_file(call, &memfd, &ca_file, err);
	if (rc == 0)
		rc = esc_host_resolve_input(call, setting(call, "host", ""), &found, err);
	if (rc != 0)
		return rc;

	/* libpq has no time-out when it is polled, so each address gets a share of the time. */
	for (size_t i = 0; i < found.count; i++) {
		int64_t share = esc_deadline_left(call->deadline) / (int64_t)(found.count - i);
		session->deadline = (struct esc_deadline){ esc_clock_monotonic() + share,
							   call->deadline.abandoned };
		bool reached = false;
		esc_vendor_clear_error(call, err);
		rc = try_address(session, found.items[i], ca_file, &reached, err);
		if (rc == 0 || (reached && rc != -ETIMEDOUT))
			break;
	}
	session->deadline = call->deadline;
	return rc;
}
