/* HTTP requests to one ESC service, as one user. An endpoint borrows everything that it points to,
 * and threads may share it. */
#pragma once

#include "client/http/http.h"

/* How long a call may take, unless it is an open or a rotation, or has a deadline of its own. */
#define ESC_ENDPOINT_TIMEOUT (10 * ESC_SECOND)

struct esc_endpoint;

/* Replaces a refused token with one that has been stored since, or with a refreshed one, in the
 * arena. Leaves `token` alone if there is no other. */
typedef int esc_token_finder(const void *context, const struct esc_endpoint *endpoint,
			     struct esc_arena *arena, struct esc_str *token, struct esc_err *err);

struct esc_endpoint {
	const struct esc_network *network;
	const char *address;  /* http(s)://HOST[:PORT][/PREFIX] or unix:PATH, with no credential */
	struct esc_str token; /* empty on a socket that knows the user */
	struct esc_renewal *renewal; /* may be NULL */
	bool is_escfs;               /* the service is `escfs serve`, of any version */
};

enum {
	ESC_ENDPOINT_TOKEN_BYTES_MAX = 16 * 1024
};

/* Lets an endpoint replace its token when the service refuses it. The result lives in the arena,
 * and is NULL if that is exhausted. */
struct esc_renewal *esc_renewal_new(struct esc_arena *arena, esc_token_finder *find,
				    const void *context);

bool esc_endpoint_is_socket(const char *address);
/* Refuses an address to which a secret would cross a network in clear. Every call checks it. */
int esc_endpoint_check(const char *address, struct esc_err *err);

/* Overwrites a token wherever the body of a reply quotes it, so that it reaches no message.
 * esc_endpoint_call() does this for the endpoint's token. */
void esc_endpoint_redact_token(struct esc_str body, struct esc_str token);

/* As esc_http_call(), but the request's URL is only a path and a query, such as `/api/user`, and
 * its last header must be free. It adds the token, keeps connections open, and allows replies as
 * large as an evaluation's. A zeroed deadline is ESC_ENDPOINT_TIMEOUT from now. A 401 is
 * -EKEYREJECTED, with advice. */
int esc_endpoint_call(const struct esc_endpoint *endpoint, const struct esc_http_request *request,
		      struct esc_deadline deadline, struct esc_arena *arena,
		      struct esc_http_reply *ret, struct esc_err *err);
