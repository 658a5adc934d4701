/* The server's internal state. It belongs to the event loop's thread, except where a comment
 * says otherwise. */
#pragma once

#include "core/api/http/dynlib.h"
#include "core/api/http/throttle.h"
#include "core/api/server_request.h"
#include "core/base/budget.h"
#include "core/base/thread_pool.h"
#include "core/service/token/token.h"

enum esc_phase {
	ESC_IDLE,
	ESC_READING,
	ESC_ANSWERING,
	ESC_WRITING,
};

/* How far a large request has come. */
enum esc_upload_state {
	ESC_UPLOAD_SMALL,
	ESC_UPLOAD_PREAUTH, /* reading is paused while its sender logs in */
	ESC_UPLOAD_QUEUED,  /* paused while too many others are being read */
	ESC_UPLOAD_ADMITTED,
	ESC_UPLOAD_REFUSED, /* it is read and thrown away */
};

struct esc_connection {
	struct esc_server *server;
	struct esc_peer peer; /* never changes, so any thread may read it */
	struct esc_arena arena;
	unsigned refs;
	struct bufferevent *stream;       /* NULL once it has closed */
	struct evhttp_connection *evhttp; /* the same */
	struct event *timer;
	TAILQ_ENTRY(esc_connection) link;
	bool has_logged_in;

	/* Of the current request. */
	enum esc_phase phase;
	size_t received;
	enum esc_upload_state upload;
	uid_t sender;                    /* of a large request */
	char token[ESC_TOKEN_BYTES + 1]; /* the first token in its bytes */
	struct esc_preauth *preauth;
	struct esc_reservation reservation; /* of a large reply */
	struct esc_meter meter;             /* what that reply holds of the budget */
};

/* A request, from when it has been read until its reply is on its way. */
struct esc_pending_request {
	struct esc_connection *connection;
	struct evhttp_request *evhttp;
	struct esc_task task;
	struct esc_arena arena;   /* for the decoded request */
	struct esc_arena scratch; /* for one try at an answer */
	struct esc_server_request http;
	struct esc_cached *login;
	struct esc_caller caller;
	struct esc_meter meter; /* of a large reply, until the connection has it */
	bool must_wait;
	uint64_t changes_seen;
	int64_t due;
	struct event *wait; /* while it is parked */
	TAILQ_ENTRY(esc_pending_request) link;
};

/* Any thread may read these. */
struct esc_counters {
	_Atomic uint64_t replies[5]; /* by the first digit of the status */
	_Atomic uint64_t reply_time, failed_logins, dropped, connections, parked;
};

struct esc_server {
	/* For any thread. */
	const struct esc_server_options *options;
	struct esc_service *service;
	struct esc_sessions *sessions;
	struct esc_thread_pool workers;
	struct esc_throttle throttle;
	struct esc_budget budget;
	struct esc_counters counters;
	uint32_t connections_max;
	atomic_bool is_stopping;

	struct event_base *base;
	SSL_CTX *tls;
	TAILQ_HEAD(, esc_connection) connections; /* the one longest quiet first */
	struct esc_connection **by_fd;
	size_t fd_limit;
	TAILQ_HEAD(, esc_pending_request) parked;
	uint64_t change_count; /* how often the store has reported changes */
};

static inline struct timeval esc_timeval(int64_t time) {
	struct timespec exact = esc_timespec(ESC_MAX(time, 0));
	return (struct timeval){ exact.tv_sec, exact.tv_nsec / 1000 };
}
