/* Every HTTP request that escfs makes. Any thread may call, several at once.
 *
 * Only http and https are spoken, certificates are always verified, and nothing is sent that the
 * request does not hold. A redirect is followed only within one scheme, host and port. Each address
 * is judged by address.h once it is resolved. */
#pragma once

#include "client/http/network.h"
#include "core/base/deadline.h"

enum {
	ESC_HTTP_HEADERS_MAX = 8,
};

/* It is left out if its value is empty. A control character in the value fails the request. */
struct esc_header {
	const char *name;
	struct esc_str value;
	bool is_secret;
};

/* Signature Version 4. libcurl gets it right for a URL with no query and no escapes. */
struct esc_sigv4 {
	const char *service; /* NULL leaves the request unsigned */
	struct esc_str region, key_id, secret, session_token;
	int64_t time; /* to sign at, since 1970; 0 for this host's clock */
};

enum esc_http_failure {
	ESC_VERDICT_BY_STATUS, /* 429 is throttling, and 408 and 5xx are trouble */
	ESC_VERDICT_REFUSED,
	ESC_VERDICT_THROTTLED,   /* an outage, and the server did not act on the request */
	ESC_VERDICT_UNAVAILABLE, /* the same, but it is not likely to pass within seconds */
	ESC_HTTP_TRANSIENT,      /* an outage, and the server may have acted */
};

struct esc_http_reply {
	int status;
	struct esc_str body, content_type; /* terminated */
	const char *origin;                /* who sent it, for messages */
	struct esc_str headers;            /* the lines of the last reply's head */
	int outcome;                       /* 0 for 2xx; else ESC_OUTAGE or -EREMOTEIO */
};

/* A server that the administrator named, and that is called again and again: a store, or a key
 * service. Connections to it are kept open, and no address is denied. Any field may be zero. */
struct esc_peer {
	const char *socket;  /* a Unix socket, to use in place of the URL's host */
	const char *ca_file; /* trusted in place of all others */
	const char *cert_file, *key_file;
	size_t reply_bytes_max;  /* 0 for as much as a provider's */
	const char *server_name; /* for TLS, in place of the URL's host */
};

/* For a reply that does not end. `hear` is called when bytes have come, when `alarm` is readable,
 * and when its time is up. It takes what it can use off the front of `unread`, and returns the
 * milliseconds to wait for more, or -1 to end the call, which then returns -ECANCELED. */
struct esc_stream {
	int (*on_data)(void *context, struct esc_str *unread);
	void *context;
	int wake_fd; /* a descriptor */
};

struct esc_http_request {
	const char *method; /* NULL is POST if there is a content type, and GET if not */
	struct esc_str url;
	struct esc_header headers[ESC_HTTP_HEADERS_MAX];
	struct esc_str bearer; /* a token for Authorization */
	struct esc_sigv4 sigv4;
	const char *content_type; /* NULL if there is no body */
	struct esc_str body;

	/* Acting on it twice does no harm. If not, it is sent again only when the server cannot
	 * have acted: nothing was sent, or it was throttled. */
	bool may_repeat;
	/* For a server whose status does not tell what a failure means. It may be NULL. */
	enum esc_http_failure (*classify)(const struct esc_http_reply *reply);
	/* A variable that, if set, names the certificates to trust in place of the system's. */
	const char *ca_variable;
	const char *ca_folder_variable;  /* the same for a folder of them; the first wins */
	const struct esc_peer *peer;     /* NULL for a provider's request */
	const struct esc_stream *stream; /* NULL for a reply that is read whole */
	/* If not NULL, loopback is refused with these words, which follow "it is". */
	const char *loopback_deny_reason;
	bool is_tried_once;
	/* While it is throttled, it is tried until the deadline and not just three times. */
	bool retries_while_throttled;
	const atomic_bool *cancel_retries; /* once it is true; may be NULL */
	/* If not NULL, it is set by each try to whether any of the request was sent. */
	bool *ret_was_sent;
	bool accepts_gzip;
};
