/* What bounds a client: how many connections it has, and their time and memory. */
#pragma once

#include "core/api/http/state.h"

/* Has every connection that `http` accepts put under the limits. */
void esc_connections_accept(struct esc_server *server, struct evhttp *evhttp, bool uses_tls);
/* NULL if it was not taken in. */
struct esc_connection *esc_connection_of(struct esc_server *server, struct evhttp_request *request);
void esc_connection_enter(struct esc_connection *connection, enum esc_phase phase);
void esc_connection_release(struct esc_connection *connection);
/* Closes those that are owed no reply or, with `all`, those that are being given one too. */
void esc_connections_close(struct esc_server *server, bool all);
