/* An HTTP request and its reply, as plain data for esc_http_call(). A request borrows all that
 * it points to. */
#pragma once

#include "client/http/network.h"
#include "core/base/clock.h"

enum {
	ESC_HTTP_HEADERS_MAX = 8,
};

/* A header with an empty value is not sent. A control character in the value fails the request. */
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

/* What a reply that is not 2xx means for a retry. */
enum esc_http_failure {
	ESC_HTTP_BY_STATUS, /* 429 is THROTTLED; 408 and 5xx are TRANSIENT */
	ESC_HTTP_REFUSED,
	ESC_HTTP_THROTTLED,   /* an outage, and the server did not act on the request */
	ESC_HTTP_UNAVAILABLE, /* the same, but it is not likely to pass within seconds */
	ESC_HTTP_TRANSIENT,   /* an outage, and the server may have acted */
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

/* Reads a reply that does not end. `on_data` is called when bytes arrive, when `wake_fd` is
 * readable, and when its last timeout is over. It consumes what it can from the front of
 * `unread`, and returns the next timeout in milliseconds, or -1 to end the call with -ECANCELED. */
struct esc_stream {
	int (*on_data)(void *context, struct esc_str *unread);
	void *context;
	int wake_fd;
};

struct esc_http_request {
	const char *method; /* NULL is POST if there is a content type, and GET if not */
	struct esc_str url;
	struct esc_header headers[ESC_HTTP_HEADERS_MAX];
	struct esc_str bearer; /* a token for Authorization */
	struct esc_sigv4 sigv4;
	const char *content_type; /* NULL if there is no body */
	struct esc_str body;

	/* The request is idempotent. Any other is sent again only when the server cannot have
	 * acted on it: nothing was sent, or it was throttled. */
	bool may_repeat;
	/* Classifies a failed reply, for a server whose status does not tell. May be NULL. */
	enum esc_http_failure (*classify)(const struct esc_http_reply *reply);
	/* A variable that, if set, names the certificates to trust in place of the system's. */
	const char *ca_variable;
	const char *ca_folder_variable;  /* the same for a folder of them; the first wins */
	const struct esc_peer *peer;     /* NULL for a provider's request */
	const struct esc_stream *stream; /* NULL for a reply that is read whole */
	/* If not NULL, loopback is refused, with this reason after "it is". */
	const char *loopback_deny_reason;
	bool is_tried_once;
	/* Retry a throttled request until the deadline, and not just three times. */
	bool retries_while_throttled;
	const atomic_bool *cancel_retries; /* no retry once this is true; may be NULL */
	/* If not NULL, it is set by each try to whether any of the request was sent. */
	bool *ret_was_sent;
	bool accepts_gzip;
};
