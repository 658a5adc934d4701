/* The server's start, its loop and its end. */
#include "core/api/http/server.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/api/http/connection.h"
#include "core/api/http/listener.h"
#include "core/api/http/request.h"
#include "core/base/file.h"
#include "core/base/thread.h"
#include "core/service/session/session.h"

#define TICK (10 * ESC_SECOND)
#define STOPPING_TICK (10 * ESC_MILLISECOND)
#define TOKEN_SWEEP_INTERVAL (3600 * ESC_SECOND)
/* How long a stop waits for providers, and then for clients to take their replies. */
#define GRACE (5 * ESC_SECOND)
#define ACCEPT_PAUSE (100 * ESC_MILLISECOND)

enum {
	/* For the store, for providers, and for connections that are about to be turned away. */
	SPARE_DESCRIPTORS = 2 * ESC_THREADS_MAX,
	METHODS = EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST | EVHTTP_REQ_PUT |
		  EVHTTP_REQ_PATCH | EVHTTP_REQ_DELETE,
};

struct run {
	struct esc_server server;
	struct esc_arena arena;
	struct esc_listen_sockets sockets;
	struct evconnlistener **listeners;
	size_t listener_count;
	struct evhttp *plain, *secure;
	int signals, changes_fd;
	struct event *events[3], *tick;
	struct esc_task maintenance;
	bool is_maintenance_running;
	int64_t token_sweep_due, grace_ends;
};

int esc_server_prepare(struct esc_err *err) {
	esc_signals_block_termination();
	return esc_ev_load(err);
}

static void tick_every(struct run *run, int64_t time) {
	struct timeval interval = esc_timeval(time);
	esc_ev.event_add(run->tick, &interval);
}

static void run_maintenance(struct esc_task *task) {
	struct run *run = task->context;
	esc_sessions_sweep(run->server.sessions);
	if (esc_clock_monotonic() < run->token_sweep_due)
		return;
	run->token_sweep_due = esc_clock_monotonic() + TOKEN_SWEEP_INTERVAL;
	struct esc_err err = { 0 };
	if (esc_tokens_sweep(run->server.service, &err) < 0)
		run->server.options->report(err.msg);
}

static void finish_maintenance(struct esc_task *task) {
	((struct run *)task->context)->is_maintenance_running = false;
}

static void on_tick(evutil_socket_t fd, short what, void *context) {
	struct run *run = context;
	struct esc_server *server = &run->server;
	(void)fd, (void)what;
	if (server->is_stopping) {
		esc_connections_close(server, false);
		if (!server->counters.connections || esc_clock_monotonic() >= run->grace_ends)
			esc_ev.event_base_loopbreak(server->base);
	} else if (!run->is_maintenance_running) {
		run->is_maintenance_running = true;
		(void)esc_thread_pool_add(&server->workers, &run->maintenance);
	}
}

static void begin_to_stop(struct run *run) {
	run->grace_ends = run->server.is_stopping ? 0 : esc_clock_monotonic() + GRACE;
	run->server.is_stopping = true;
	for (size_t i = 0; i < run->listener_count; i++)
		esc_ev.evconnlistener_disable(run->listeners[i]);
	esc_listen_sockets_close(&run->sockets);
	esc_thread_pool_ignore_reservations(&run->server.workers);
	esc_pending_requests_wake(&run->server);
	tick_every(run, STOPPING_TICK);
}

static void reload(struct esc_server *server) {
	const struct esc_server_options *options = server->options;
	struct esc_err err = { 0 };
	if (esc_tls_load(&server->tls, options->certificate, options->key, &err) < 0)
		esc_err_prefix(&err, "keeping the old certificate");
	options->report(err.msg[0] ? err.msg : "the certificate has been read again");
}

static void on_signal(evutil_socket_t fd, short what, void *context) {
	struct run *run = context;
	(void)what;
	for (struct signalfd_siginfo info; read(fd, &info, sizeof(info)) == sizeof(info);) {
		if (info.ssi_signo != SIGHUP)
			begin_to_stop(run);
		else if (run->server.tls)
			reload(&run->server);
	}
}

static void on_changes(evutil_socket_t fd, short what, void *context) {
	(void)what;
	for (char discarded[4096]; read(fd, discarded, sizeof(discarded)) > 0;)
		continue;
	esc_pending_requests_wake(&((struct run *)context)->server);
}

static void on_work_done(evutil_socket_t fd, short what, void *context) {
	(void)fd, (void)what;
	esc_thread_pool_collect(&((struct run *)context)->server.workers);
}

/* accept() has most likely run out of descriptors. Pause, or the loop would spin. */
static void on_accept_failure(struct evconnlistener *listener, void *context) {
	(void)listener, (void)context;
	struct timespec pause = esc_timespec(ACCEPT_PAUSE);
	nanosleep(&pause, NULL);
}

static struct evhttp *new_http(struct esc_server *server, bool uses_tls) {
	struct evhttp *evhttp = esc_ev.evhttp_new(server->base);
	if (!evhttp)
		return NULL;
	esc_connections_accept(server, evhttp, uses_tls);
	esc_ev.evhttp_set_gencb(evhttp, esc_pending_request_take, server);
	esc_ev.evhttp_set_allowed_methods(evhttp, METHODS);
	esc_ev.evhttp_set_default_content_type(evhttp, NULL);
	esc_ev.evhttp_set_max_headers_size(evhttp, ESC_HEADER_BYTES_MAX);
	esc_ev.evhttp_set_max_body_size(evhttp, ESC_BODY_BYTES_MAX);
	/* A body that is too large is read and thrown away, or its sender would miss the reply. */
	esc_ev.evhttp_set_flags(evhttp, EVHTTP_SERVER_LINGERING_CLOSE);
	return evhttp;
}

static int open_sockets(struct run *run, struct esc_err *err) {
	struct esc_server *server = &run->server;
	const struct esc_server_options *options = server->options;
	int rc = options->certificate
			 ? esc_tls_load(&server->tls, options->certificate, options->key, err)
			 : 0;
	for (size_t i = 0; rc == 0 && i < options->address_count; i++)
		rc = esc_listen_sockets_open(&run->sockets, options->addresses[i], server->tls,
					     &run->arena, err);
	if (rc != 0)
		return rc;
	run->plain = new_http(server, false);
	run->secure = new_http(server, true);
	run->listeners = ESC_NEW(&run->arena, struct evconnlistener *, run->sockets.count);
	if (!run->plain || !run->secure || !run->listeners)
		return esc_fail_memory(err);
	for (size_t i = 0; i < run->sockets.count; i++) {
		const struct esc_listen_socket *listening = &run->sockets.items[i];
		struct evconnlistener *listener = esc_ev.evconnlistener_new(
			server->base, NULL, NULL, LEV_OPT_CLOSE_ON_EXEC, 0, listening->fd);
		if (!listener)
			return esc_fail_memory(err);
		if (!esc_ev.evhttp_bind_listener(server->tls && !listening->is_local ? run->secure
										     : run->plain,
						 listener)) {
			esc_ev.evconnlistener_free(listener);
			return esc_fail_memory(err);
		}
		esc_ev.evconnlistener_set_error_cb(listener, on_accept_failure);
		run->listeners[run->listener_count++] = listener;
	}
	return 0;
}

/* Raises the limit on descriptors to what the connections need, or else lowers theirs. */
static int count_descriptors(struct run *run, struct esc_err *err) {
	struct esc_server *server = &run->server;
	rlim_t wanted = (rlim_t)server->options->connections_max + SPARE_DESCRIPTORS;
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return esc_fail_errno(err, "cannot read the limit on descriptors");
	limit.rlim_cur = ESC_MIN(ESC_MAX(limit.rlim_cur, 2 * wanted), limit.rlim_max);
	if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
		return esc_fail_errno(err, "cannot raise the limit on descriptors");
	server->connections_max = server->options->connections_max;
	if (limit.rlim_cur < wanted && limit.rlim_cur / 2 < server->connections_max) {
		server->connections_max = (uint32_t)(limit.rlim_cur / 2);
		server->options->report(
			esc_arena_printf(&run->arena,
					 "the limit on open files leaves room for %u connections",
					 server->connections_max)
				.ptr);
	}
	server->fd_limit = (size_t)ESC_MIN(limit.rlim_cur, 2 * wanted);
	server->by_fd = ESC_NEW(&run->arena, struct esc_connection *, server->fd_limit);
	return server->by_fd ? 0 : esc_fail_memory(err);
}

static int listen_for_events(struct run *run, struct esc_err *err) {
	struct esc_server *server = &run->server;
	run->signals = esc_signals_catch_termination();
	if (run->signals < 0)
		return esc_fail_errno(err, "cannot wait for signals");
	run->changes_fd = esc_service_watch(server->service, err);
	if (run->changes_fd < 0)
		return run->changes_fd;
	const int fds[] = { run->signals, run->changes_fd, server->workers.fd };
	const event_callback_fn callbacks[] = { on_signal, on_changes, on_work_done };
	for (size_t i = 0; i < ESC_COUNT(run->events); i++) {
		run->events[i] = esc_ev.event_new(server->base, fds[i], EV_READ | EV_PERSIST,
						  callbacks[i], run);
		if (!run->events[i] || esc_ev.event_add(run->events[i], NULL) < 0)
			return esc_fail_memory(err);
	}
	run->tick = esc_ev.event_new(server->base, -1, EV_PERSIST, on_tick, run);
	if (!run->tick)
		return esc_fail_memory(err);
	tick_every(run, TICK);
	return 0;
}

static int start(struct run *run, struct esc_err *err) {
	struct esc_server *server = &run->server;
	TAILQ_INIT(&server->connections);
	TAILQ_INIT(&server->parked);
	pthread_mutex_init(&server->throttle.mutex, NULL);
	esc_budget_init(&server->budget);
	run->signals = run->changes_fd = -1;
	run->maintenance = (struct esc_task){ .key = esc_queue_key(ESC_QUEUE_MAINTENANCE, 0),
					      .run = run_maintenance,
					      .finish = finish_maintenance,
					      .context = run };
	esc_thread_pool_init(&server->workers, ESC_THREADS_MAX, ESC_USER_THREADS_MAX);
	int rc = esc_thread_pool_attach(&server->workers, err);
	if (rc != 0)
		return rc;
	server->sessions = esc_sessions_new();
	server->base = esc_ev.event_base_new();
	if (!server->sessions || !server->base)
		return esc_fail_memory(err);
	rc = count_descriptors(run, err);
	if (rc == 0)
		rc = listen_for_events(run, err);
	return rc != 0 ? rc : open_sockets(run, err);
}

static int serve(struct run *run, struct esc_err *err) {
	struct esc_server *server = &run->server;
	const struct esc_server_options *options = server->options;
	for (size_t i = 0; i < run->sockets.count; i++)
		options->report(
			esc_arena_printf(&run->arena, "listening on %s", run->sockets.items[i].url)
				.ptr);
	options->ready(options->context);
	on_tick(-1, 0, run);
	int rc = esc_ev.event_base_dispatch(server->base);
	/* Those who still wait for a provider are told that it failed. */
	esc_service_abandon_calls(server->service);
	begin_to_stop(run);
	run->grace_ends = esc_clock_monotonic() + GRACE;
	if (rc == 0)
		rc = esc_ev.event_base_dispatch(server->base);
	return rc < 0 ? esc_fail(err, -EIO, "the server's event loop has failed") : 0;
}

static void end(struct run *run) {
	struct esc_server *server = &run->server;
	for (size_t i = 0; i < ESC_COUNT(run->events); i++)
		if (run->events[i])
			esc_ev.event_free(run->events[i]);
	if (run->tick)
		esc_ev.event_free(run->tick);
	esc_thread_pool_stop(&server->workers);
	esc_connections_close(server, true);
	if (run->plain)
		esc_ev.evhttp_free(run->plain);
	if (run->secure)
		esc_ev.evhttp_free(run->secure);
	if (server->base)
		esc_ev.event_base_free(server->base);
	if (server->tls)
		esc_ssl.SSL_CTX_free(server->tls);
	esc_listen_sockets_close(&run->sockets);
	esc_fd_close(&run->signals);
	esc_fd_close(&run->changes_fd);
	esc_sessions_free(server->sessions);
	esc_arena_done(&run->arena);
}

int esc_server_run(struct esc_service *service, const struct esc_server_options *options,
		   struct esc_err *err) {
	struct run *run = calloc(1, sizeof(*run));
	if (!run)
		return esc_fail_memory(err);
	run->server.options = options;
	run->server.service = service;
	int rc = start(run, err);
	if (rc == 0)
		rc = serve(run, err);
	end(run);
	free(run);
	return rc;
}
