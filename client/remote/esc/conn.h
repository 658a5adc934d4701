/* A connection to any ESC service over the standard API. An operation that the API lacks gives
 * -ENOSYS, and costs no request. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/txn/op.h"

/* The endpoint and the names are borrowed. NULL if memory is short. */
struct esc_conn *esc_rest_conn_new(const struct esc_endpoint *endpoint, const char *login,
				   const char *default_org);
