/* Turns a request into the options of a libcurl handle: headers, signature and trusted
 * certificates. Private to client/http. An esc_options owns its handle, and has one user at a
 * time. */
#pragma once

#include "client/http/libcurl.h"
#include "client/http/request.h"

struct esc_options {
	CURL *easy;
	struct curl_slist *headers, *connect_to;
	struct esc_arena scratch;
	CURLcode error; /* of the first option that libcurl did not take */
};

/* Sets an option. Check `error` and the arena once, before the handle is used. */
#define ESC_SET(options, name, value)                                                              \
	esc_options_record((options),                                                              \
			   esc_curl.easy_setopt((options)->easy, CURLOPT_##name, (value)))
void esc_options_record(struct esc_options *options, CURLcode code);
/* Frees the handle too. */
void esc_options_done(struct esc_options *options);

/* Sets all of the request but its URL, which is only signed here. The request must outlive the
 * handle. */
int esc_options_set_request(struct esc_options *options, const struct esc_http_request *request,
			    const struct esc_url *url, size_t reply_bytes_max, struct esc_err *err);
/* Has TLS ask for and verify this name in place of the host of the URL, which is https. */
int esc_options_set_server_name(struct esc_options *options, const struct esc_url *url,
				const char *name, struct esc_err *err);
/* A variable replaces the system's certificates, and the file `added`, which may be NULL, adds to
 * whichever apply. A peer's own file replaces them all. */
int esc_options_set_trust(struct esc_options *options, const struct esc_http_request *request,
			  const char *added, struct esc_err *err);

/* Signature Version 4 for a time other than this host's. libcurl signs every other request, but
 * when it is given the time, Debian 12's sends that header twice, which breaks the signature. */
struct esc_signed_headers {
	struct esc_str date, authorization; /* X-Amz-Date, Authorization */
};

/* Signs a POST whose URL has no query and no escapes. False if memory is short. */
bool esc_sigv4_sign(const struct esc_http_request *request, const struct esc_url *url,
		    struct esc_arena *arena, struct esc_signed_headers *ret);
