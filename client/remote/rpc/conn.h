/* A connection to `escfs serve` over its RPC. It serves every operation in the same way. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/txn/op.h"

/* The endpoint and the names are borrowed. NULL if memory is short. */
struct esc_conn *esc_native_conn_new(const struct esc_endpoint *endpoint, const char *login,
				     const char *default_org);
