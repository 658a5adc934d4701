/* The desk of any ESC service, reached through the standard API. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/conn.h"

/* The link and the names are borrowed. NULL if memory is short. */
struct esc_conn *esc_rest_conn_new(const struct esc_endpoint *endpoint, const char *login,
				   const char *default_org);
/* Shortens the default session to what is needed to use its values for this long. It does nothing
 * to a desk of another kind, or to NULL. */
void esc_rest_conn_fit_sessions(struct esc_conn *conn, int64_t use);
