/* Answers a request: the login, the route, and the reply to a failure. Any thread may call these,
 * while it alone has the request. */
#pragma once

#include "core/api/http/state.h"

/* For the event loop: never blocks. On false it has had no effect, and a worker must run it. */
bool esc_pending_request_run_nonblocking(struct esc_pending_request *request);
/* A request's task. It fills in the reply, or sets `must_wait`. */
void esc_pending_request_run(struct esc_task *task);
/* Replaces the reply with the API's error. */
void esc_answer_failure(struct esc_pending_request *request, int rc, const struct esc_err *err);
/* Writes the API's error for a failure of esc_login(), and returns its status. */
int esc_login_error_write(struct esc_buf *buf, int rc, int64_t wait, const struct esc_err *err);

/* The token's user or, with no token at all, the local peer. `*ret_held` keeps the caller valid.
 * A refusal is -EKEYREJECTED, and `*ret_wait` is how long the address is throttled. */
int esc_login(struct esc_server *server, const struct esc_peer *peer, struct esc_str token,
	      struct esc_cached **ret_held, struct esc_caller *ret, int64_t *ret_wait,
	      struct esc_err *err);
/* The same from the caches alone. False does not count as a failed login. */
bool esc_login_nonblocking(struct esc_server *server, const struct esc_peer *peer,
			   struct esc_str token, struct esc_cached **ret_held,
			   struct esc_caller *ret);

/* Whether the route needs no login. */
bool esc_route_is_public(const struct esc_server_request *http);
/* Answers like an esc_handler. */
int esc_route(struct esc_server *server, struct esc_server_request *http, struct esc_err *err);
