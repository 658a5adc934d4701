#include "core/api/http/request.h"

#include <stdlib.h>

#include "core/api/http/answer.h"
#include "core/api/http/connection.h"

static void on_sent(struct evhttp_request *evhttp, void *connection) {
	(void)evhttp;
	esc_connection_enter(connection, ESC_IDLE);
}

static bool fill_reply(struct evhttp_request *evhttp, const struct esc_server_request *http,
		       struct esc_arena *arena) {
	struct evkeyvalq *headers = esc_ev.evhttp_request_get_output_headers(evhttp);
	int rc = esc_ev.evhttp_add_header(headers, "Cache-Control", "no-store") |
		 esc_ev.evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
	if (http->content_type)
		rc |= esc_ev.evhttp_add_header(headers, "Content-Type", http->content_type);
	for (size_t i = 0; i < http->reply_headers.count; i++) {
		struct esc_field header = http->reply_headers.items[i];
		rc |= esc_ev.evhttp_add_header(headers, esc_arena_copy(arena, header.name).ptr,
					       esc_arena_copy(arena, header.value).ptr);
	}
	if (http->reply.len && http->status != HTTP_NOCONTENT && http->status != HTTP_NOTMODIFIED &&
	    strcmp(http->method, "HEAD") != 0)
		rc |= esc_ev.evbuffer_add(esc_ev.evhttp_request_get_output_buffer(evhttp),
					  http->reply.data, http->reply.len);
	return rc == 0 && !arena->exhausted && !http->reply.failed;
}

/* A wait for changes ends before a client with the same time-out gives up. */
static int64_t long_poll_timeout(const struct esc_server *server) {
	return server->options->timeout / 6 * 5;
}

/* Frees the request. evhttp frees its own, also if the client has gone. */
static void reply(struct esc_pending_request *request, bool is_last) {
	struct esc_connection *connection = request->connection;
	struct esc_server *server = connection->server;
	struct esc_server_request *http = &request->http;
	connection->has_logged_in |= http->caller != NULL;
	esc_connection_enter(connection, ESC_WRITING);
	if (is_last || server->is_stopping)
		esc_reply_header(http, "Connection", "close");
	if (!fill_reply(request->evhttp, http, &request->arena))
		http->status = HTTP_INTERNAL;
	server->counters.replies[(size_t)(http->status / 100 - 1) % 5]++;
	if (request->meter.used) {
		esc_meter_shrink(&request->meter, http->reply.len);
		connection->meter = request->meter;
	}
	esc_ev.evhttp_request_set_on_complete_cb(request->evhttp, on_sent, connection);
	esc_ev.evhttp_send_reply(request->evhttp, http->status, NULL, NULL);

	esc_buf_done(&http->reply);
	esc_cached_release(&request->login);
	esc_arena_done(&request->scratch);
	esc_arena_done(&request->arena);
	free(request);
	esc_connection_release(connection);
}

static void submit(struct esc_pending_request *request) {
	struct esc_server *server = request->connection->server;
	request->changes_seen = server->change_count;
	request->http.is_overdue |= server->is_stopping || esc_clock_monotonic() >= request->due;
	(void)esc_thread_pool_add(&server->workers, &request->task);
}

static void unpark(struct esc_pending_request *request) {
	struct esc_server *server = request->connection->server;
	TAILQ_REMOVE(&server->parked, request, link);
	server->counters.parked--;
	esc_ev.event_free(request->wait);
	submit(request);
}

/* A parked request has timed out, or its client has hung up. */
static void on_wait_over(evutil_socket_t fd, short what, void *context) {
	struct esc_pending_request *request = context;
	(void)fd, (void)what;
	request->http.is_overdue = true;
	unpark(request);
}

void esc_pending_requests_wake(struct esc_server *server) {
	server->change_count++;
	for (struct esc_pending_request *each = TAILQ_FIRST(&server->parked), *next; each;
	     each = next) {
		next = TAILQ_NEXT(each, link);
		unpark(each);
	}
}

static int park(struct esc_pending_request *request, struct esc_err *err) {
	struct esc_server *server = request->connection->server;
	size_t own = 0, limit = (server->connections_max + 1) / 2;
	const struct esc_pending_request *each;
	TAILQ_FOREACH (each, &server->parked, link)
		own += each->caller.uid == request->caller.uid;
	if (own >= limit)
		return esc_fail(err, ESC_OVERLOADED,
				"a user can have %zu requests waiting for news", limit);
	struct timeval left = esc_timeval(request->due - esc_clock_monotonic());
	request->wait = esc_ev.event_new(server->base,
					 esc_ev.bufferevent_getfd(request->connection->stream),
					 EV_CLOSED, on_wait_over, request);
	if (!request->wait)
		return esc_fail_memory(err);
	esc_ev.event_add(request->wait, &left);
	TAILQ_INSERT_TAIL(&server->parked, request, link);
	server->counters.parked++;
	return 0;
}

static void finish(struct esc_task *task) {
	struct esc_pending_request *request = task->context;
	struct esc_server *server = request->connection->server;
	if (!request->must_wait || !request->connection->evhttp) {
		reply(request, false);
		return;
	}
	if (request->changes_seen != server->change_count) {
		submit(request);
		return;
	}
	struct esc_err err = { 0 };
	int rc = server->is_stopping ? esc_fail(&err, -ECANCELED, "the server is stopping")
				     : park(request, &err);
	if (rc != 0) {
		esc_answer_failure(request, rc, &err);
		reply(request, true);
	}
}

void esc_pending_request_take(struct evhttp_request *evhttp, void *context) {
	struct esc_server *server = context;
	struct esc_connection *connection = esc_connection_of(server, evhttp);
	struct esc_pending_request *request = connection && connection->upload != ESC_UPLOAD_REFUSED
						      ? malloc(sizeof(*request))
						      : NULL;
	if (!request) {
		esc_ev.evhttp_send_error(evhttp, HTTP_SERVUNAVAIL, NULL);
		return;
	}
	*request = (struct esc_pending_request){
		.connection = connection,
		.evhttp = evhttp,
		.task = { .key = connection->peer.key,
			  .run = esc_pending_request_run,
			  .finish = finish,
			  .context = request },
		.http = { .service = server->service,
			  .sessions = server->sessions,
			  .arena = &request->scratch },
		.due = esc_clock_monotonic() + long_poll_timeout(server),
	};
	connection->refs++;
	esc_connection_enter(connection, ESC_ANSWERING);
	struct esc_err err = { 0 };
	int rc = esc_decode_request(evhttp, &request->arena, &request->http, &err);
	if (rc != 0) {
		esc_answer_failure(request, rc, &err);
		reply(request, true);
	} else if (!server->is_stopping && esc_pending_request_run_nonblocking(request)) {
		reply(request, false);
	} else {
		submit(request);
	}
}
