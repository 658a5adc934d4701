/* The server's own routes, and the way to all others. For any thread. */
#pragma once

#include "core/api/http/state.h"

/* Whether it needs no login. */
bool esc_route_is_public(const struct esc_exchange *http);
/* As an esc_handler. */
int esc_route(struct esc_server *server, struct esc_exchange *http, struct esc_err *err);
