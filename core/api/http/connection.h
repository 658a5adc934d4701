/* What bounds a client: how many connections it has, and their time and memory. */
#pragma once

#include "core/api/http/state.h"

/* For evhttp_set_bevcb(), with the server. */
struct bufferevent *esc_connection_accept(struct event_base *base, void *server);
struct bufferevent *esc_connection_accept_tls(struct event_base *base, void *server);

/* NULL if it was not taken in. */
struct esc_connection *esc_connection_of(struct esc_server *server, struct evhttp_request *request);
void esc_connection_enter(struct esc_connection *connection, enum esc_phase phase);
void esc_connection_release(struct esc_connection *connection);
/* Closes those that are owed no reply or, with `all`, those that are being given one too. */
void esc_connections_close(struct esc_server *server, bool all);
