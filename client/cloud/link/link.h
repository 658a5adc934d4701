/* The way to one ESC service, as one user. Threads may share it. */
#pragma once

#include "client/http/http.h"

/* How long a call may take, unless it is an open or a rotation, or has a deadline of its own. */
#define ESC_LINK_TIMEOUT (10 * ESC_SECOND)

/* What it points to must outlive whatever is made from it. */
struct esc_link {
	const struct esc_network *network;
	const char *address;  /* http(s)://HOST[:PORT][/PREFIX] or unix:PATH, with no credential */
	struct esc_str token; /* empty on a socket */
};

/* As esc_http_call(), but the request's URL is only a path and a query, such as `/api/user`. It
 * adds the token, keeps connections open, and allows replies as large as an evaluation's. A zeroed
 * deadline is ESC_LINK_TIMEOUT from now. A 401 is -EKEYREJECTED, with advice. */
int esc_link_call(const struct esc_link *link, const struct esc_http_request *request,
		  struct esc_deadline deadline, struct esc_arena *arena, struct esc_http_reply *ret,
		  struct esc_err *err);
