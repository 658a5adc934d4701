#include "client/http/transfer.h"

#include "client/http/libcurl.h"
#include "client/http/options.h"
#include "core/base/limits.h"

#define CONNECT_TIMEOUT (5 * ESC_SECOND)
#define PROBE_TIMEOUT (2 * ESC_SECOND)

enum {
	RETRY_AFTER_SECONDS_MAX = 24 * 60 * 60
};

struct session {
	struct esc_transfer *transfer;
	CURLM *multi;
	struct esc_options options;
	struct esc_buf head, body;
	char detail[CURL_ERROR_SIZE];

	enum {
		TO_SERVER,
		TO_PROXY,
		RESOLVE_ONLY
	} route;
	const char *deny_reason; /* why one of the host's addresses was refused */
	bool has_connected, has_whole_head, is_too_large, was_dropped;
};

static const struct esc_peer *peer_of(const struct session *session) {
	return session->transfer->request->peer;
}

static size_t reply_bytes_max(const struct session *session) {
	const struct esc_peer *peer = peer_of(session);
	return peer && peer->reply_bytes_max ? peer->reply_bytes_max : ESC_REPLY_BYTES_MAX;
}

static void session_done(struct session *session) {
	if (session->multi && session->options.easy)
		esc_curl.multi_remove_handle(session->multi, session->options.easy);
	esc_options_done(&session->options);
	if (peer_of(session))
		esc_curl_multi_release(session->multi);
	else
		esc_curl.multi_cleanup(session->multi);
	esc_buf_done(&session->head);
	esc_buf_done(&session->body);
}

/* Callbacks */

static const char *deny_reason_for(const struct sockaddr *address,
				   const struct esc_transfer *transfer) {
	const char *deny_reason = esc_address_deny_reason(address, transfer->network->denied);
	return !deny_reason && esc_address_is_loopback(address)
		       ? transfer->request->loopback_deny_reason
		       : deny_reason;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose,
				 struct curl_sockaddr *address) {
	(void)purpose;
	struct session *session = context;
	const char *deny_reason = session->route == TO_PROXY || peer_of(session)
					  ? NULL
					  : deny_reason_for(&address->addr, session->transfer);
	if (deny_reason)
		session->deny_reason = deny_reason;
	if (deny_reason || session->route == RESOLVE_ONLY)
		return CURL_SOCKET_BAD;
	session->has_connected = true;
	return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static int before_request(void *context, char *peer, char *self, int peer_port, int self_port) {
	(void)peer, (void)self, (void)peer_port, (void)self_port;
	struct session *session = context;
	struct esc_transfer *transfer = session->transfer;
	/* When a connection that was kept open breaks, libcurl sends the request again unasked. */
	session->was_dropped =
		peer_of(session) && transfer->was_sent && !transfer->request->may_repeat;
	transfer->was_sent = true;
	return session->was_dropped ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static size_t append_limited(struct session *session, struct esc_buf *buf, struct esc_str bytes) {
	session->is_too_large = bytes.len > reply_bytes_max(session) - buf->len;
	if (!session->is_too_large)
		esc_buf_add(buf, bytes);
	return session->is_too_large || buf->failed ? 0 : bytes.len;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static size_t receive_head(char *bytes, size_t size, size_t count, void *context) {
	struct session *session = context;
	const struct esc_str line = { bytes, size * count };
	if (esc_str_starts(line, "HTTP/")) {
		esc_buf_clear(&session->head);
		session->has_whole_head = false;
	}
	session->has_whole_head |= esc_str_is(line, "\r\n") || esc_str_is(line, "\n");
	return append_limited(session, &session->head, line);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static size_t receive(char *bytes, size_t size, size_t count, void *context) {
	struct session *session = context;
	return append_limited(session, &session->body, (struct esc_str){ bytes, size * count });
}

/* Running */

static int session_start(struct session *session, int64_t connect_timeout, const char *proxy,
			 struct esc_err *err) {
	struct esc_options *options = &session->options;
	session->multi = peer_of(session) ? esc_curl_multi_acquire() : esc_curl_multi_new();
	options->easy = esc_curl.easy_init();
	if (!session->multi || !options->easy)
		return esc_fail_memory(err);
	ESC_SET(options, URL, session->transfer->url.text);
	ESC_SET(options, PROTOCOLS_STR, "http,https");
	/* libcurl 8.14 and later refuse to sign with this on. A signed URL has no dot segment. */
	ESC_SET(options, PATH_AS_IS, session->transfer->request->sigv4.service ? 0L : 1L);
	ESC_SET(options, NETRC, (long)CURL_NETRC_IGNORED);
	/* The empty strings keep libcurl from reading variables. */
	ESC_SET(options, PROXY, proxy ? proxy : "");
	ESC_SET(options, NOPROXY, "");
	ESC_SET(options, NOSIGNAL, 1L);
	ESC_SET(options, CONNECTTIMEOUT_MS, (long)(connect_timeout / ESC_MILLISECOND + 1));
#if LIBCURL_VERSION_NUM >= 0x075700
	ESC_SET(options, QUICK_EXIT, 1L); /* do not wait for the resolver on a timeout */
#endif
	ESC_SET(options, ERRORBUFFER, session->detail);
	ESC_SET(options, OPENSOCKETFUNCTION, open_socket);
	ESC_SET(options, OPENSOCKETDATA, session);
	ESC_SET(options, PREREQFUNCTION, before_request);
	ESC_SET(options, PREREQDATA, session);
	ESC_SET(options, HEADERFUNCTION, receive_head);
	ESC_SET(options, HEADERDATA, session);
	ESC_SET(options, WRITEFUNCTION, receive);
	ESC_SET(options, WRITEDATA, session);
	return 0;
}

/* The milliseconds to wait for the server. 0 means that it is time to give up. */
static int next_wait_ms(struct session *session) {
	const struct esc_stream *stream = session->transfer->request->stream;
	if (!stream)
		return esc_deadline_poll_timeout(session->transfer->deadline);
	struct esc_str unread = esc_buf_str(&session->body);
	int wait_ms = stream->on_data(stream->context, &unread);
	if (unread.len)
		memmove(session->body.data, unread.ptr, unread.len);
	session->body.len = unread.len;
	return wait_ms < 0 ? 0 : ESC_MAX(wait_ms, 1);
}

static CURLcode perform(struct session *session) {
	if (session->options.error != CURLE_OK)
		return session->options.error;
	if (session->options.scratch.exhausted ||
	    esc_curl.multi_add_handle(session->multi, session->options.easy) != CURLM_OK)
		return CURLE_OUT_OF_MEMORY;
	const struct esc_stream *stream = session->transfer->request->stream;
	struct curl_waitfd wake_fd = { .fd = stream ? stream->wake_fd : -1,
				       .events = CURL_WAIT_POLLIN };
	for (int wait_ms = 1, count; wait_ms && esc_deadline_left(session->transfer->deadline);) {
		if (esc_curl.multi_perform(session->multi, &count) != CURLM_OK)
			return CURLE_OUT_OF_MEMORY;
		const CURLMsg *message = esc_curl.multi_info_read(session->multi, &count);
		if (message)
			return message->data.result;
		wait_ms = next_wait_ms(session);
		if (esc_curl.multi_poll(session->multi, &wake_fd, stream != NULL, wait_ms, NULL) !=
		    CURLM_OK)
			return CURLE_OUT_OF_MEMORY;
	}
	return CURLE_ABORTED_BY_CALLBACK;
}

static bool is_transient(CURLcode code) {
	static const CURLcode transient[] = {
		CURLE_COULDNT_RESOLVE_PROXY,
		CURLE_COULDNT_RESOLVE_HOST,
		CURLE_COULDNT_CONNECT,
		CURLE_OPERATION_TIMEDOUT,
		CURLE_SSL_CONNECT_ERROR,
		CURLE_SEND_ERROR,
		CURLE_RECV_ERROR,
		CURLE_GOT_NOTHING,
		CURLE_PARTIAL_FILE,
		CURLE_HTTP2,
		CURLE_HTTP2_STREAM,
		CURLE_PROXY,
	};
	for (size_t i = 0; i < ESC_COUNT(transient); i++)
		if (code == transient[i])
			return true;
	return false;
}

static const char *name_of(const struct session *session) {
	const struct esc_peer *peer = peer_of(session);
	return peer && peer->socket ? peer->socket : session->transfer->url.origin;
}

static int fail_transfer(const struct session *session, CURLcode code, struct esc_err *err) {
	const char *origin = name_of(session);
	long tunnel = 0;
	(void)esc_curl.easy_getinfo(session->options.easy, CURLINFO_HTTP_CONNECTCODE, &tunnel);
	if (session->deny_reason && !session->has_connected)
		return esc_fail(err, -EPERM, "%s is refused: its address is %s",
				session->transfer->url.origin, session->deny_reason);
	if (session->is_too_large || code == CURLE_FILESIZE_EXCEEDED)
		return esc_fail(err, -EFBIG, "the reply of %s is larger than %zu MiB", origin,
				reply_bytes_max(session) / ESC_MIB);
	if (code == CURLE_OUT_OF_MEMORY || session->head.failed || session->body.failed)
		return esc_fail_memory(err);
	if (session->was_dropped)
		code = CURLE_GOT_NOTHING;
	if (code == CURLE_ABORTED_BY_CALLBACK && session->transfer->request->stream)
		return -ECANCELED;
	if (code == CURLE_ABORTED_BY_CALLBACK)
		return esc_fail(err, ESC_OUTAGE, "%s did not answer in time", origin);
	if (tunnel >= 300)
		return esc_fail(err, tunnel >= 500 || tunnel == 429 ? ESC_OUTAGE : -EACCES,
				"the proxy answered %ld when asked for %s", tunnel, origin);
	/* Only what libcurl says of a certificate is of use; the rest may quote a proxy's URL. */
	bool has_detail = code == CURLE_PEER_FAILED_VERIFICATION && session->detail[0];
	return esc_fail(err, is_transient(code) ? ESC_OUTAGE : -EPROTO, "%s %s%s: %s",
			session->transfer->was_sent ? "no whole reply from" : "cannot reach",
			origin, session->route == TO_PROXY ? " through the proxy" : "",
			has_detail ? ESC_QUOTE_TEXT(session->detail)
				   : esc_curl.easy_strerror(code));
}

/* A proxy resolves the name itself, which would bypass the address check. So resolve it here
 * too, check each address, and connect to none. A name that only the proxy can resolve is left
 * to the proxy. */
static int probe(struct esc_transfer *transfer, struct esc_err *err) {
	ESC_AUTO(session_done)
	struct session session = { .transfer = transfer, .route = RESOLVE_ONLY };
	int rc = session_start(&session, PROBE_TIMEOUT, NULL, err);
	if (rc < 0)
		return rc;
	CURLcode code = perform(&session);
	return session.deny_reason || !is_transient(code) ? fail_transfer(&session, code, err) : 0;
}

static struct esc_str header_of(const struct session *session, const char *name) {
	struct curl_header *header;
	if (esc_curl.easy_header(session->options.easy, name, 0, CURLH_HEADER, -1, &header) !=
	    CURLHE_OK)
		return ESC_STR("");
	return esc_arena_copy(session->transfer->arena, esc_str_of(header->value));
}

static int64_t retry_after_of(const struct session *session) {
	uint32_t milliseconds;
	if (esc_str_to_u32(header_of(session, "retry-after-ms"), &milliseconds) ||
	    esc_str_to_u32(header_of(session, "x-ms-retry-after-ms"), &milliseconds))
		return milliseconds * ESC_MILLISECOND;
	curl_off_t seconds = 0; /* libcurl reads a date too */
	(void)esc_curl.easy_getinfo(session->options.easy, CURLINFO_RETRY_AFTER, &seconds);
	return ESC_MIN(ESC_MAX(seconds, 0), RETRY_AFTER_SECONDS_MAX) * ESC_SECOND;
}

int esc_transfer_run(struct esc_transfer *transfer, struct esc_err *err) {
	const struct esc_network *network = transfer->network;
	const struct esc_peer *peer = transfer->request->peer;
	bool is_local = peer && (peer->socket || esc_network_is_loopback(&transfer->url));
	const char *proxy = is_local ? NULL : esc_network_proxy(network, &transfer->url);
	ESC_AUTO(session_done)
	struct session session = { .transfer = transfer, .route = proxy ? TO_PROXY : TO_SERVER };
	transfer->was_sent = false;
	transfer->retry_after = 0;
	transfer->location = ESC_STR("");

	int64_t timeout = network->connect_timeout ? network->connect_timeout : CONNECT_TIMEOUT;
	int rc = proxy && !peer ? probe(transfer, err) : 0;
	if (rc == 0)
		rc = session_start(&session, timeout, proxy, err);
	if (rc == 0)
		rc = esc_options_set_request(&session.options, transfer->request, &transfer->url,
					     reply_bytes_max(&session), err);
	if (rc == 0 && peer && peer->server_name && transfer->url.is_https)
		rc = esc_options_set_server_name(&session.options, &transfer->url,
						 peer->server_name, err);
	if (rc == 0 && (transfer->url.is_https || proxy))
		rc = esc_options_set_trust(&session.options, transfer->request, network->ca_file,
					   err);
	if (rc < 0)
		return rc;
	CURLcode code = perform(&session);
	if (code == CURLE_OK && peer && !session.has_whole_head)
		code = CURLE_PARTIAL_FILE;
	if (code != CURLE_OK)
		return fail_transfer(&session, code, err);

	long status = 0;
	(void)esc_curl.easy_getinfo(session.options.easy, CURLINFO_RESPONSE_CODE, &status);
	transfer->reply =
		(struct esc_http_reply){ .status = (int)status,
					 .body = esc_buf_to_arena(&session.body, transfer->arena),
					 .content_type = header_of(&session, "Content-Type"),
					 .origin = name_of(&session),
					 .headers =
						 esc_buf_to_arena(&session.head, transfer->arena) };
	transfer->location = header_of(&session, "Location");
	transfer->retry_after = retry_after_of(&session);
	return transfer->arena->exhausted ? esc_fail_memory(err) : 0;
}
