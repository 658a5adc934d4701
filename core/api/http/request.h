/* A request's way from its connection to a thread and back, and its wait for news. */
#pragma once

#include "core/api/http/state.h"

/* For evhttp_set_gencb(), with the server. */
void esc_pending_request_take(struct evhttp_request *evhttp, void *context);
/* Has every parked request tried again. */
void esc_pending_requests_wake(struct esc_server *server);
