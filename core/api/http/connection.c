#include "core/api/http/connection.h"

#include <stdlib.h>

#include "core/api/http/answer.h"
#include "core/base/secure.h"

enum {
	/* Longer than clients keep idle connections, so that the client closes first. */
	IDLE_TIMEOUTS = 4
};

void esc_connection_release(struct esc_connection *connection) {
	if (--connection->refs)
		return;
	esc_thread_pool_release(&connection->server->workers, &connection->reservation);
	esc_meter_release(&connection->meter);
	if (connection->timer)
		esc_ev.event_free(connection->timer);
	esc_arena_done(&connection->arena);
	esc_secure_free(connection, sizeof(*connection));
}

/* A large request is read only for a sender who has logged in, and only a few are read at once.
 * evhttp shows a request's headers only once it holds the whole body, so this early login uses the
 * first token in the raw bytes, wherever that stands. It grants only the room to upload. */
struct esc_preauth {
	struct esc_task task;
	struct esc_connection *connection;
	char token[ESC_TOKEN_BYTES + 1];
	uid_t uid;
	int status; /* of the error; 0 if there is none */
	struct esc_buf error;
};

static void upload_seek_token(struct esc_connection *connection, struct evbuffer *input,
			      size_t added) {
	if (connection->token[0] || connection->upload != ESC_UPLOAD_SMALL || !added)
		return;
	size_t len = esc_ev.evbuffer_get_length(input);
	struct evbuffer_ptr at;
	esc_ev.evbuffer_ptr_set(input, &at, len - ESC_MIN(len, added + ESC_TOKEN_BYTES),
				EVBUFFER_PTR_SET);
	at = esc_ev.evbuffer_search(input, " " ESC_TOKEN_PREFIX, strlen(" " ESC_TOKEN_PREFIX), &at);
	if (at.pos >= 0 && (size_t)at.pos + ESC_TOKEN_BYTES < len &&
	    esc_ev.evbuffer_ptr_set(input, &at, 1, EVBUFFER_PTR_ADD) == 0)
		esc_ev.evbuffer_copyout_from(input, &at, connection->token, ESC_TOKEN_BYTES);
}

static void resume(struct esc_connection *connection, enum esc_upload_state upload) {
	connection->upload = upload;
	if (connection->phase == ESC_READING)
		esc_ev.bufferevent_enable(connection->stream, EV_READ);
}

static bool has_room(const struct esc_server *server, uid_t sender) {
	size_t all = 0, own = 0;
	const struct esc_connection *each;
	TAILQ_FOREACH (each, &server->connections, link) {
		all += each->upload == ESC_UPLOAD_ADMITTED;
		own += each->upload == ESC_UPLOAD_ADMITTED && each->sender == sender;
	}
	return all < ESC_LARGE_REQUESTS_MAX && own < ESC_USER_LARGE_REQUESTS_MAX;
}

static void run_preauth(struct esc_task *task) {
	struct esc_preauth *preauth = task->context;
	const struct esc_connection *connection = preauth->connection;
	struct esc_str token =
		preauth->token[0] ? esc_str_of(preauth->token) : (struct esc_str){ 0 };
	ESC_HELD(held);
	struct esc_caller caller;
	struct esc_err err = { 0 };
	int64_t wait = 0;
	int rc = esc_login(connection->server, &connection->peer, token, &held, &caller, &wait,
			   &err);
	if (rc == 0)
		preauth->uid = caller.uid;
	else
		preauth->status = esc_login_error_write(&preauth->error, rc, wait, &err);
}

/* evhttp throws away a body that is too large, and then sends an error and closes. The true reason
 * goes out ahead of that error, and the client reads no further. */
static void refuse(struct esc_connection *connection, const struct esc_preauth *preauth) {
	esc_ev.evbuffer_add_printf(
		esc_ev.bufferevent_get_output(connection->stream),
		"HTTP/1.1 %d Refused\r\nConnection: close\r\nContent-Type: " ESC_JSON_TYPE
		"\r\nContent-Length: %zu\r\n\r\n%.*s",
		preauth->status, preauth->error.len, (int)preauth->error.len,
		preauth->error.len ? preauth->error.data : "");
	esc_ev.evhttp_connection_set_max_body_size(connection->evhttp, 0);
	resume(connection, ESC_UPLOAD_REFUSED);
}

static void finish_preauth(struct esc_task *task) {
	struct esc_preauth *preauth = task->context;
	struct esc_connection *connection = preauth->connection;
	if (connection->preauth == preauth && connection->phase == ESC_READING) {
		connection->sender = preauth->uid;
		connection->upload = ESC_UPLOAD_QUEUED;
		if (preauth->status)
			refuse(connection, preauth);
		else if (has_room(connection->server, preauth->uid))
			resume(connection, ESC_UPLOAD_ADMITTED);
	}
	esc_buf_done(&preauth->error);
	if (connection->preauth == preauth)
		connection->preauth = NULL;
	esc_connection_release(connection);
	esc_secure_free(preauth, sizeof(*preauth));
}

static bool start_preauth(struct esc_connection *connection) {
	struct esc_preauth *preauth = esc_secure_alloc(sizeof(*preauth));
	if (!preauth)
		return false;
	*preauth = (struct esc_preauth){ .task = { .key = connection->peer.key,
						   .run = run_preauth,
						   .finish = finish_preauth,
						   .context = preauth },
					 .connection = connection };
	memcpy(preauth->token, connection->token, sizeof(preauth->token));
	connection->refs++;
	connection->preauth = preauth;
	connection->upload = ESC_UPLOAD_PREAUTH;
	(void)esc_thread_pool_add(&connection->server->workers, &preauth->task);
	return true;
}

/* Counts the bytes that were added to the input. False if there are too many. */
static bool upload_take(struct esc_connection *connection, struct evbuffer *input, size_t added) {
	connection->received += added;
	upload_seek_token(connection, input, added);
	if (connection->received <= ESC_SMALL_REQUEST_BYTES)
		return true;
	if (connection->upload == ESC_UPLOAD_SMALL && !start_preauth(connection))
		return false;
	if (connection->upload == ESC_UPLOAD_PREAUTH || connection->upload == ESC_UPLOAD_QUEUED)
		esc_ev.bufferevent_disable(connection->stream, EV_READ);
	/* evhttp has no limit on a line of a chunked body, and takes each chunk only whole. */
	size_t room = connection->upload == ESC_UPLOAD_ADMITTED ? ESC_BODY_BYTES_MAX : 0;
	return esc_ev.evbuffer_get_length(input) <= room + (size_t)4 * ESC_SMALL_REQUEST_BYTES;
}

/* The request has been answered, or its connection has closed. */
static void upload_end(struct esc_connection *connection) {
	bool frees_room = connection->upload == ESC_UPLOAD_ADMITTED;
	connection->upload = ESC_UPLOAD_SMALL;
	connection->preauth = NULL;
	explicit_bzero(connection->token, sizeof(connection->token));
	struct esc_connection *each;
	if (frees_room)
		TAILQ_FOREACH (each, &connection->server->connections, link)
			if (each->upload == ESC_UPLOAD_QUEUED &&
			    has_room(each->server, each->sender))
				resume(each, ESC_UPLOAD_ADMITTED);
}

static void drop(struct esc_connection *connection) {
	connection->server->counters.dropped += connection->phase != ESC_IDLE;
	esc_ev.evhttp_connection_free(connection->evhttp);
}

static void set_timeout(struct esc_connection *connection, int64_t time) {
	struct timeval left = esc_timeval(time);
	esc_ev.event_add(connection->timer, &left);
}

static void on_bytes(struct evbuffer *input, const struct evbuffer_cb_info *info, void *context) {
	struct esc_connection *connection = context;
	if (!info->n_added)
		return;
	if (connection->phase == ESC_IDLE)
		esc_connection_enter(connection, ESC_READING);
	/* A connection cannot be freed inside its own read, so its timer does that. */
	if (connection->phase == ESC_READING && !upload_take(connection, input, info->n_added))
		esc_ev.event_active(connection->timer, EV_TIMEOUT, 0);
}

static void on_close(struct evhttp_connection *evhttp, void *context) {
	struct esc_connection *connection = context;
	struct esc_server *server = connection->server;
	(void)evhttp;
	esc_ev.evbuffer_remove_cb(esc_ev.bufferevent_get_input(connection->stream), on_bytes,
				  connection);
	esc_ev.event_del(connection->timer);
	server->by_fd[esc_ev.bufferevent_getfd(connection->stream)] = NULL;
	TAILQ_REMOVE(&server->connections, connection, link);
	server->counters.connections--;
	upload_end(connection);
	connection->stream = NULL;
	connection->evhttp = NULL;
	esc_connection_release(connection);
}

void esc_connection_enter(struct esc_connection *connection, enum esc_phase phase) {
	struct esc_server *server = connection->server;
	connection->phase = phase;
	if (!connection->evhttp)
		return;
	if (phase == ESC_ANSWERING) {
		esc_ev.event_del(connection->timer);
		esc_ev.bufferevent_disable(connection->stream, EV_READ);
		return;
	}
	bool may_linger = phase == ESC_IDLE && connection->has_logged_in;
	set_timeout(connection, server->options->timeout * (may_linger ? IDLE_TIMEOUTS : 1));
	if (phase == ESC_WRITING)
		upload_end(connection);
	if (phase != ESC_IDLE)
		return;
	esc_thread_pool_release(&server->workers, &connection->reservation);
	esc_meter_release(&connection->meter);
	TAILQ_REMOVE(&server->connections, connection, link);
	TAILQ_INSERT_TAIL(&server->connections, connection, link);
	/* The next request may have come with the last. */
	struct evbuffer *input = esc_ev.bufferevent_get_input(connection->stream);
	connection->received = esc_ev.evbuffer_get_length(input);
	upload_seek_token(connection, input, connection->received);
}

/* What closing a connection would lose, least first. */
enum loss {
	LOSES_ANONYMOUS,
	LOSES_IDLE,
	LOSES_REQUEST,
	LOSES_REPLY,
	LOSES_WORK,
};

static enum loss loss_of(const struct esc_connection *connection) {
	if (connection->phase == ESC_ANSWERING || connection->upload == ESC_UPLOAD_ADMITTED)
		return LOSES_WORK;
	if (!connection->has_logged_in)
		return LOSES_ANONYMOUS;
	if (connection->phase == ESC_IDLE)
		return LOSES_IDLE;
	return connection->phase == ESC_READING ? LOSES_REQUEST : LOSES_REPLY;
}

/* At a limit, a new connection evicts another, or idle and slow ones would shut it out. A peer that
 * is over its own limit evicts only its own, and none with a logged-in user's request under way. */
static bool make_room(struct esc_server *server, uint64_t peer_key) {
	size_t count = 0;
	struct esc_connection *each, *victim = NULL;
	TAILQ_FOREACH (each, &server->connections, link)
		count += each->peer.key == peer_key;
	bool is_over_limit = count >= server->options->peer_connections_max;
	if (!is_over_limit && server->counters.connections < server->connections_max)
		return true;
	enum loss least = is_over_limit ? LOSES_REQUEST : LOSES_WORK;
	TAILQ_FOREACH (each, &server->connections, link)
		if ((!is_over_limit || each->peer.key == peer_key) && loss_of(each) < least) {
			least = loss_of(each);
			victim = each;
		}
	if (victim)
		drop(victim);
	return victim;
}

static void on_timeout(evutil_socket_t fd, short what, void *context) {
	struct esc_connection *connection = context;
	(void)fd, (void)what;
	if (connection->phase != ESC_ANSWERING)
		drop(connection);
}

/* Puts a new connection under the server's limits. On false, evhttp's side must be closed. */
static bool adopt(struct esc_server *server, struct evhttp_connection *evhttp) {
	struct bufferevent *stream = esc_ev.evhttp_connection_get_bufferevent(evhttp);
	int fd = esc_ev.bufferevent_getfd(stream);
	struct esc_connection *connection = malloc(sizeof(*connection));
	if (!connection)
		return false;
	*connection = (struct esc_connection){
		.server = server, .refs = 1, .stream = stream, .evhttp = evhttp
	};
	connection->timer = esc_ev.event_new(server->base, -1, 0, on_timeout, connection);
	if (!connection->timer || server->is_stopping || (size_t)fd >= server->fd_limit ||
	    !esc_peer_identify(fd, &connection->arena, &connection->peer) ||
	    !make_room(server, connection->peer.key) ||
	    !esc_ev.evbuffer_add_cb(esc_ev.bufferevent_get_input(stream), on_bytes, connection)) {
		server->counters.dropped++;
		esc_connection_release(connection);
		return false;
	}
	server->by_fd[fd] = connection;
	TAILQ_INSERT_TAIL(&server->connections, connection, link);
	server->counters.connections++;
	esc_ev.evhttp_connection_set_closecb(evhttp, on_close, connection);
	esc_connection_enter(connection, ESC_IDLE);
	return true;
}

#if ESC_HAS_EVENT_2_2
/* evhttp makes a connection's first request as it accepts, before any read. */
static int on_new_request(struct evhttp_request *request, void *server) {
	bool is_known = esc_connection_of(server, request);
	return is_known || adopt(server, esc_ev.evhttp_request_get_connection(request)) ? 0 : -1;
}
#else
struct accepted {
	struct esc_server *server;
	struct bufferevent *stream;
};

/* libevent 2.1 has no call that gives a connection before its first request is complete. Every
 * release of it makes the connection the argument of the stream's callbacks, before any read. */
static void on_accepted(evutil_socket_t fd, short what, void *context) {
	struct accepted *accepted = context;
	void *evhttp = NULL;
	(void)fd, (void)what;
	esc_ev.bufferevent_getcb(accepted->stream, NULL, NULL, NULL, &evhttp);
	if (evhttp && !adopt(accepted->server, evhttp))
		esc_ev.evhttp_connection_free(evhttp);
	esc_ev.bufferevent_decref(accepted->stream);
	free(accepted);
}
#endif

/* If memory is short, the connection stays unknown here, and its requests are refused. */
static struct bufferevent *track(struct esc_server *server, struct bufferevent *stream) {
#if ESC_HAS_EVENT_2_2
	(void)server;
#else
	struct accepted *accepted = stream ? malloc(sizeof(*accepted)) : NULL;
	if (!accepted)
		return stream;
	*accepted = (struct accepted){ .server = server, .stream = stream };
	if (esc_ev.event_base_once(server->base, -1, EV_TIMEOUT, on_accepted, accepted, NULL) == 0)
		esc_ev.bufferevent_incref(stream);
	else
		free(accepted);
#endif
	return stream;
}

static struct bufferevent *new_stream(struct event_base *base, void *server) {
	return track(server, esc_ev.bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
}

static struct bufferevent *new_tls_stream(struct event_base *base, void *server) {
	return track(server, esc_tls_stream(((struct esc_server *)server)->tls, base));
}

void esc_connections_accept(struct esc_server *server, struct evhttp *evhttp, bool uses_tls) {
	esc_ev.evhttp_set_bevcb(evhttp, uses_tls ? new_tls_stream : new_stream, server);
#if ESC_HAS_EVENT_2_2
	esc_ev.evhttp_set_newreqcb(evhttp, on_new_request, server);
#endif
}

struct esc_connection *esc_connection_of(struct esc_server *server,
					 struct evhttp_request *request) {
	size_t fd = (size_t)esc_ev.bufferevent_getfd(esc_ev.evhttp_connection_get_bufferevent(
		esc_ev.evhttp_request_get_connection(request)));
	return fd < server->fd_limit ? server->by_fd[fd] : NULL;
}

void esc_connections_close(struct esc_server *server, bool all) {
	for (struct esc_connection *each = TAILQ_FIRST(&server->connections), *next; each;
	     each = next) {
		next = TAILQ_NEXT(each, link);
		if (each->phase < ESC_ANSWERING || (all && each->phase == ESC_WRITING))
			drop(each);
	}
}
