#include "core/api/http/upload.h"

#include "core/api/http/answer.h"
#include "core/api/http/connection.h"
#include "core/api/http/login.h"
#include "core/base/secure.h"

struct esc_vetting {
	struct esc_task task;
	struct esc_connection *connection;
	char token[ESC_TOKEN_BYTES + 1];
	uid_t uid;
	int status; /* of the error; 0 if there is none */
	struct esc_buf error;
};

void esc_upload_seek_token(struct esc_connection *connection, struct evbuffer *input,
			   size_t added) {
	if (connection->token[0] || connection->bulk != ESC_SMALL || !added)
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

static void resume(struct esc_connection *connection, enum esc_bulk bulk) {
	connection->bulk = bulk;
	if (connection->phase == ESC_READING)
		esc_ev.bufferevent_enable(connection->stream, EV_READ);
}

static bool has_room(const struct esc_server *server, uid_t sender) {
	size_t all = 0, own = 0;
	const struct esc_connection *each;
	TAILQ_FOREACH (each, &server->connections, link) {
		all += each->bulk == ESC_ADMITTED;
		own += each->bulk == ESC_ADMITTED && each->sender == sender;
	}
	return all < ESC_LARGE_REQUESTS_MAX && own < ESC_USER_LARGE_REQUESTS_MAX;
}

static void vet(struct esc_task *task) {
	struct esc_vetting *vetting = task->context;
	const struct esc_connection *connection = vetting->connection;
	struct esc_str token =
		vetting->token[0] ? esc_str_of(vetting->token) : (struct esc_str){ 0 };
	ESC_HELD(held);
	struct esc_caller caller;
	struct esc_err err = { 0 };
	int64_t wait = 0;
	int rc = esc_login(connection->server, &connection->remote, token, &held, &caller, &wait,
			   &err);
	if (rc == 0)
		vetting->uid = caller.uid;
	else
		vetting->status = esc_login_error_write(&vetting->error, rc, wait, &err);
}

/* evhttp throws away a body that is too large, and then sends an error and closes. The true reason
 * goes out ahead of that error, and the client reads no further. */
static void refuse(struct esc_connection *connection, const struct esc_vetting *vetting) {
	esc_ev.evbuffer_add_printf(
		esc_ev.bufferevent_get_output(connection->stream),
		"HTTP/1.1 %d Refused\r\nConnection: close\r\nContent-Type: " ESC_JSON_TYPE
		"\r\nContent-Length: %zu\r\n\r\n%.*s",
		vetting->status, vetting->error.len, (int)vetting->error.len,
		vetting->error.len ? vetting->error.data : "");
	esc_ev.evhttp_connection_set_max_body_size(connection->http, 0);
	resume(connection, ESC_REFUSED);
}

static void act_on_verdict(struct esc_task *task) {
	struct esc_vetting *vetting = task->context;
	struct esc_connection *connection = vetting->connection;
	if (connection->vetting == vetting && connection->phase == ESC_READING) {
		connection->sender = vetting->uid;
		connection->bulk = ESC_QUEUED;
		if (vetting->status)
			refuse(connection, vetting);
		else if (has_room(connection->server, vetting->uid))
			resume(connection, ESC_ADMITTED);
	}
	esc_buf_done(&vetting->error);
	if (connection->vetting == vetting)
		connection->vetting = NULL;
	esc_connection_release(connection);
	esc_secure_free(vetting, sizeof(*vetting));
}

static bool start_vetting(struct esc_connection *connection) {
	struct esc_vetting *vetting = esc_secure_alloc(sizeof(*vetting));
	if (!vetting)
		return false;
	*vetting = (struct esc_vetting){ .task = { .key = connection->remote.key,
						   .run = vet,
						   .finish = act_on_verdict,
						   .context = vetting },
					 .connection = connection };
	memcpy(vetting->token, connection->token, sizeof(vetting->token));
	connection->holders++;
	connection->vetting = vetting;
	connection->bulk = ESC_VETTING;
	(void)esc_thread_pool_add(&connection->server->workers, &vetting->task);
	return true;
}

bool esc_upload_take(struct esc_connection *connection, struct evbuffer *input, size_t added) {
	connection->received += added;
	esc_upload_seek_token(connection, input, added);
	if (connection->received <= ESC_SMALL_REQUEST_BYTES)
		return true;
	if (connection->bulk == ESC_SMALL && !start_vetting(connection))
		return false;
	if (connection->bulk == ESC_VETTING || connection->bulk == ESC_QUEUED)
		esc_ev.bufferevent_disable(connection->stream, EV_READ);
	/* evhttp has no limit on a line of a chunked body, and takes each chunk only whole. */
	size_t room = connection->bulk == ESC_ADMITTED ? ESC_BODY_BYTES_MAX : 0;
	return esc_ev.evbuffer_get_length(input) <= room + (size_t)4 * ESC_SMALL_REQUEST_BYTES;
}

void esc_upload_end(struct esc_connection *connection) {
	bool frees_room = connection->bulk == ESC_ADMITTED;
	connection->bulk = ESC_SMALL;
	connection->vetting = NULL;
	explicit_bzero(connection->token, sizeof(connection->token));
	struct esc_connection *each;
	if (frees_room)
		TAILQ_FOREACH (each, &connection->server->connections, link)
			if (each->bulk == ESC_QUEUED && has_room(each->server, each->sender))
				resume(each, ESC_ADMITTED);
}
