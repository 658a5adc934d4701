#include "core/api/http/upload.h"

#include "core/api/http/answer.h"
#include "core/api/http/connection.h"
#include "core/api/http/login.h"
#include "core/base/secure.h"

struct esc_preauth {
	struct esc_task task;
	struct esc_connection *connection;
	char token[ESC_TOKEN_BYTES + 1];
	uid_t uid;
	int status; /* of the error; 0 if there is none */
	struct esc_buf error;
};

void esc_upload_seek_token(struct esc_connection *connection, struct evbuffer *input,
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

bool esc_upload_take(struct esc_connection *connection, struct evbuffer *input, size_t added) {
	connection->received += added;
	esc_upload_seek_token(connection, input, added);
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

void esc_upload_end(struct esc_connection *connection) {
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
