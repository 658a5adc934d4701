/* Takes a request from evhttp to the thread pool and back, and parks one that waits for changes.
 * A request is freed once its reply is queued. For the event loop's thread only. */
#pragma once

#include "core/api/http/state.h"

/* For evhttp_set_gencb(), with the server. */
void esc_pending_request_take(struct evhttp_request *evhttp, void *context);
/* Runs every parked request again. */
void esc_pending_requests_wake(struct esc_server *server);
/* Copies the method, target, headers and body. -EINVAL if they are malformed. */
int esc_decode_request(struct evhttp_request *evhttp, struct esc_arena *arena,
		       struct esc_server_request *http, struct esc_err *err);
