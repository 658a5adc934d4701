/* The desk of an `escfs serve`, reached through its own protocol. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/conn.h"

/* The link and the names are borrowed. NULL if memory is short. */
struct esc_conn *esc_native_conn_new(const struct esc_endpoint *endpoint, const char *login,
				     const char *default_org);
