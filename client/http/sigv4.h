/* Signature Version 4 for a time other than this host's. libcurl signs every other request, but
 * when it is given the time, Debian 12's sends that header twice, which breaks the signature. */
#pragma once

#include "client/http/http.h"

/* The values of two headers. */
struct esc_signed_headers {
	struct esc_str date, authorization; /* X-Amz-Date, Authorization */
};

/* Signs a POST whose URL has no query and no escapes. False if memory is short. */
bool esc_sigv4_sign(const struct esc_http_request *request, const struct esc_url *url,
		    struct esc_arena *arena, struct esc_signed_headers *ret);
