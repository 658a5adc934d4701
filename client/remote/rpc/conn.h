/* Connections to `escfs serve`. They borrow the endpoint and the names, and threads may share them.
 * Each constructor returns NULL if memory is short. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/txn/op.h"

/* The server has no such route, so the operation has not run. */
#define ESC_RPC_NO_ROUTE (-EPROTONOSUPPORT)

/* Sends every operation over the RPC. */
struct esc_conn *esc_rpc_conn_new(const struct esc_endpoint *endpoint, const char *login,
				  const char *default_org);
/* Uses the RPC while the server has this build's version of it, and otherwise the ESC API.
 * `protocol` is the version that the server has just announced. */
struct esc_conn *esc_server_conn_new(const struct esc_endpoint *endpoint, struct esc_str protocol,
				     const char *login, const char *default_org);
