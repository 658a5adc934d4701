/* Limits a client's connections, and their time and memory. A connection counts its references, so
 * it outlives its socket while a request or a login uses it. For the event loop's thread only. */
#pragma once

#include "core/api/http/state.h"

/* Has every connection that `http` accepts put under the limits. */
void esc_connections_accept(struct esc_server *server, struct evhttp *evhttp, bool uses_tls);
/* NULL if the request's connection is unknown here. */
struct esc_connection *esc_connection_of(struct esc_server *server, struct evhttp_request *request);
void esc_connection_enter(struct esc_connection *connection, enum esc_phase phase);
void esc_connection_release(struct esc_connection *connection);
/* Closes the connections that are idle or reading and, with `all`, those that are writing. */
void esc_connections_close(struct esc_server *server, bool all);

/* Reads both files, and replaces the context, which may be NULL. A failure leaves it as it is. */
int esc_tls_load(SSL_CTX **context, const char *certificate, const char *key, struct esc_err *err);
/* For a connection that has been accepted, and has no descriptor yet. NULL if memory is short. */
struct bufferevent *esc_tls_stream(SSL_CTX *context, struct event_base *base);
