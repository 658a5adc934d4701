#include "core/api/http/answer.h"

#include <inttypes.h>

#include "core/api/esc/routes.h"

#define BUSY_WAIT (5 * ESC_SECOND)

static int status_of(int rc) {
	static const struct {
		int status, errors[6];
	} table[] = {
		{ 400, { EINVAL, EBADMSG, ENOTSUP, ERANGE, ENAMETOOLONG, ELOOP } },
		{ 403, { EACCES, EPERM, EROFS } },
		{ 404, { ENOENT, ENOTDIR } },
		{ 409, { EEXIST, ESTALE, EBUSY, ENOTEMPTY } },
		{ 413, { EFBIG, E2BIG, EMSGSIZE } },
		{ 429, { EDQUOT, EUSERS } },
		{ 501, { ENOSYS } },
		{ 503, { ENETDOWN, ETIME, ETIMEDOUT, ECANCELED, EAGAIN, EINPROGRESS } },
	};
	for (size_t row = 0; row < ESC_COUNT(table); row++)
		for (size_t i = 0; i < ESC_COUNT(table[row].errors); i++)
			if (table[row].errors[i] == -esc_errno(rc))
				return table[row].status;
	return HTTP_INTERNAL;
}

static void reset_reply(struct esc_pending_request *request) {
	struct esc_server_request *http = &request->http;
	esc_buf_done(&http->reply);
	esc_arena_done(&request->scratch);
	http->reply = (struct esc_buf){ 0 };
	request->scratch = (struct esc_arena){ 0 };
	http->status = HTTP_OK;
	http->content_type = NULL;
	http->reply_headers = (struct esc_fields){ 0 };
	request->must_wait = false;
}

static int write_error(struct esc_buf *buf, int status, const char *message) {
	struct esc_json_writer *out = ESC_JSON_COMPACT(buf);
	esc_out_open(out, NULL, '{');
	esc_out_number(out, "code", (uint64_t)status);
	esc_out_text(out, "message", message);
	esc_out_close(out, '}');
	esc_buf_putc(buf, '\n');
	return status;
}

int esc_login_error_write(struct esc_buf *buf, int rc, int64_t wait, const struct esc_err *err) {
	if (rc == -EKEYREJECTED)
		return write_error(buf, wait ? 429 : 401, err->msg);
	/* A client that has not logged in is told nothing of the cause. */
	return write_error(buf, HTTP_SERVUNAVAIL, "the server cannot use its store");
}

static void set_error_headers(struct esc_server_request *http, int status, int64_t wait) {
	http->status = status;
	http->content_type = ESC_JSON_TYPE;
	if (status == 401)
		esc_reply_header(http, "WWW-Authenticate", "Bearer realm=\"escfs\"");
	int64_t seconds = (wait + ESC_SECOND - 1) / ESC_SECOND;
	if (seconds)
		esc_reply_header(http, "Retry-After",
				 esc_arena_printf(http->arena, "%" PRId64, seconds).ptr);
}

void esc_answer_failure(struct esc_pending_request *request, int rc, const struct esc_err *err) {
	struct esc_server_request *http = &request->http;
	const char *message = err->msg[0] ? err->msg : esc_strerror(rc);
	int status = status_of(rc);
	if (status == HTTP_INTERNAL && http->caller)
		request->connection->server->options->report(message);
	reset_reply(request);
	status = status >= HTTP_INTERNAL && !http->caller
			 ? esc_login_error_write(&http->reply, -EIO, 0, err)
			 : write_error(&http->reply, status, message);
	set_error_headers(http, status, rc == ESC_OVERLOADED ? BUSY_WAIT : 0);
}

/* The pointer is NULL only if there is no such header. */
static struct esc_str token_of(const struct esc_server_request *http) {
	struct esc_str header = esc_fields_get(http->headers, "authorization"), scheme, token;
	if (header.ptr && esc_str_cut(header, ' ', &scheme, &token) &&
	    (esc_str_is_nocase(scheme, "token") || esc_str_is_nocase(scheme, "bearer")))
		return esc_str_trim(token);
	return header.ptr ? ESC_STR("") : header;
}

static bool log_in(struct esc_pending_request *request) {
	struct esc_connection *connection = request->connection;
	struct esc_err err = { 0 };
	int64_t wait = 0;
	int rc = esc_login(connection->server, &connection->peer, token_of(&request->http),
			   &request->login, &request->caller, &wait, &err);
	if (rc != 0) {
		set_error_headers(&request->http,
				  esc_login_error_write(&request->http.reply, rc, wait, &err),
				  wait);
		return false;
	}
	request->http.caller = &request->caller;
	return true;
}

/* A queued request holds a connection, so a crowded server keeps each queue short. */
static int enter_queue(struct esc_pending_request *request, uint64_t key, struct esc_err *err) {
	struct esc_server *server = request->connection->server;
	size_t quarter = (server->connections_max + 3) / 4;
	bool is_crowded = server->counters.connections > server->connections_max - quarter;
	int rc = esc_thread_pool_rekey(&server->workers, &request->task, key,
				       is_crowded ? quarter : SIZE_MAX);
	return rc == ESC_OVERLOADED
		       ? esc_fail(err, rc, "too many requests like this one wait their turn")
		       : rc;
}

static int route(struct esc_pending_request *request, struct esc_err *err) {
	struct esc_server_request *http = &request->http;
	struct esc_server *server = request->connection->server;
	int64_t started = esc_clock_monotonic();
	int rc = esc_route(server, http, err);
	server->counters.reply_time += (uint64_t)(esc_clock_monotonic() - started);
	if (rc == 0 && (http->reply.failed || http->arena->exhausted))
		return esc_fail_memory(err);
	if (rc == 0 && http->reply.len > ESC_SMALL_REPLY_BYTES)
		request->task.reservation = &request->connection->reservation;
	return rc;
}

static int route_within_budget(struct esc_pending_request *request, struct esc_err *err) {
	struct esc_meter meter;
	esc_meter_start(&meter, &request->connection->server->budget);
	int rc = route(request, err);
	esc_meter_stop();
	/* A change that was made must not be reported as refused. */
	if (meter.refusal && (rc != 0 || request->http.status >= HTTP_BADREQUEST)) {
		esc_err_clear(err);
		rc = meter.refusal == -EFBIG
			     ? esc_fail(err, -EFBIG,
					"an unsaved definition and its reply may take %d MiB of "
					"memory; save it, and open or check the environment",
					ESC_UNSAVED_BYTES_MAX / ESC_MIB)
			     : esc_fail(err, ESC_OVERLOADED,
					"other requests are using the server's memory; try again");
	}
	if (rc != 0) /* free the memory before another may take it */
		reset_reply(request);
	if (rc == 0 && request->task.reservation)
		request->meter = meter;
	else
		esc_meter_release(&meter);
	return rc;
}

bool esc_pending_request_run_nonblocking(struct esc_pending_request *request) {
	struct esc_connection *connection = request->connection;
	struct esc_server_request *http = &request->http;
	reset_reply(request);
	if (!esc_api_allows_nonblocking(http) ||
	    !esc_login_nonblocking(connection->server, &connection->peer, token_of(http),
				   &request->login, &request->caller))
		return false;
	request->http.caller = &request->caller;
	request->caller.is_nonblocking = true;
	return route(request, &(struct esc_err){ 0 }) == 0;
}

void esc_pending_request_run(struct esc_task *task) {
	struct esc_pending_request *request = task->context;
	struct esc_server_request *http = &request->http;
	reset_reply(request);
	http->caller = NULL;
	esc_cached_release(&request->login);
	bool is_public = esc_route_is_public(http);
	if (!is_public && !log_in(request))
		return;
	struct esc_err err = { 0 };
	int rc = enter_queue(request,
			     is_public ? esc_queue_key(ESC_QUEUE_PUBLIC, 0)
				       : esc_queue_key(ESC_QUEUE_USER, request->caller.uid),
			     &err);
	if (rc == ESC_PENDING)
		return;
	if (rc == 0)
		rc = route_within_budget(request, &err);
	request->must_wait = rc == ESC_PENDING && !http->is_overdue;
	if (rc < 0 && !request->must_wait)
		esc_answer_failure(request, rc, &err);
}
