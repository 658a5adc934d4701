#include "client/http/options.h"

#include "client/http/section.h"
#include "core/base/file.h"
#include "core/base/limits.h"

enum {
	IDLE_SECONDS_MAX = 20 /* after which a connection is not used again */
};

void esc_options_note(struct esc_options *options, CURLcode code) {
	if (options->refusal == CURLE_OK)
		options->refusal = code;
}

void esc_options_done(struct esc_options *options) {
	esc_curl.easy_cleanup(options->easy);
	esc_curl.slist_free_all(options->headers);
	esc_arena_done(&options->scratch);
}

static bool has_control(struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned char)text.ptr[i] < ' ' || text.ptr[i] == '\x7f')
			return true;
	return false;
}

static int add_line(struct esc_options *options, const char *line, struct esc_err *err) {
	struct curl_slist *longer = esc_curl.slist_append(options->headers, line);
	if (!longer)
		return esc_fail_memory(err);
	options->headers = longer;
	return 0;
}

static int add_header(struct esc_options *options, const char *name, const char *prefix,
		      struct esc_str value, struct esc_err *err) {
	if (!value.len)
		return 0;
	if (has_control(value))
		return esc_fail(err, -EINVAL,
				"the value for %s holds a line break or another control character",
				name);
	struct esc_str line = esc_arena_printf(&options->scratch, "%s: %s%.*s", name, prefix,
					       (int)value.len, value.ptr);
	return add_line(options, line.ptr, err);
}

static int set_signature(struct esc_options *options, const struct esc_sigv4 *key,
			 struct esc_err *err) {
	struct esc_arena *arena = &options->scratch;
	if (has_control(key->key_id) || has_control(key->secret) || has_control(key->region))
		return esc_fail(err, -EINVAL,
				"the access key holds a line break or another control character");
	ESC_SET(options, AWS_SIGV4,
		esc_arena_printf(arena, "aws:amz:%s:%s", esc_arena_copy(arena, key->region).ptr,
				 key->service)
			.ptr);
	ESC_SET(options, USERNAME, esc_arena_copy(arena, key->key_id).ptr);
	ESC_SET(options, PASSWORD, esc_arena_copy(arena, key->secret).ptr);
	return add_header(options, "X-Amz-Security-Token", "", key->session_token, err);
}

static int set_peer(struct esc_options *options, const struct esc_http_request *request,
		    struct esc_err *err) {
	const struct esc_peer *peer = request->peer;
	ESC_SET(options, UNIX_SOCKET_PATH, peer->socket);
	ESC_SET(options, SSLCERT, peer->cert_file);
	ESC_SET(options, SSLKEY, peer->key_file);
	/* In HTTP/1.1, giving up on a request closes its connection, so a dead one is not kept. */
	ESC_SET(options, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	ESC_SET(options, MAXAGE_CONN, (long)IDLE_SECONDS_MAX);
	/* Or a large body would wait for leave. libcurl would sign this header, and not send it. */
	return request->sigv4.service ? 0 : add_line(options, "Expect:", err);
}

int esc_options_set_request(struct esc_options *options, const struct esc_http_request *request,
			    size_t reply_bytes_max, struct esc_err *err) {
	int rc = add_header(options, "Authorization", "Bearer ", request->bearer, err);
	for (size_t i = 0; rc == 0 && i < ESC_HTTP_HEADERS_MAX; i++)
		rc = add_header(options, request->headers[i].name, "", request->headers[i].value,
				err);
	if (rc == 0 && request->peer)
		rc = set_peer(options, request, err);
	if (rc == 0 && request->sigv4.service)
		rc = set_signature(options, &request->sigv4, err);
	if (rc == 0 && request->content_type) {
		rc = add_header(options, "Content-Type", "", esc_str_of(request->content_type),
				err);
		ESC_SET(options, POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
		ESC_SET(options, POSTFIELDS, request->body.len ? request->body.ptr : "");
	}
	if (request->method && strcmp(request->method, "HEAD") == 0)
		ESC_SET(options, NOBODY, 1L);
	else
		ESC_SET(options, MAXFILESIZE_LARGE, (curl_off_t)reply_bytes_max);
	ESC_SET(options, CUSTOMREQUEST, request->method);
	ESC_SET(options, HTTPHEADER, options->headers);
	ESC_SET(options, USERAGENT, "escfs/" ESCFS_VERSION);
	return rc;
}

static int add_certificates(struct esc_options *options, const char *path, struct esc_buf *bundle,
			    struct esc_err *err) {
	struct esc_str text;
	int rc = path ? esc_file_read(path, ESC_REPLY_BYTES_MAX, &options->scratch, &text) : 0;
	if (rc < 0)
		return esc_fail(err, -EINVAL, "cannot read the certificates in %s: %s",
				ESC_QUOTE_TEXT(path), strerror(-rc));
	if (path) {
		esc_buf_add(bundle, text);
		esc_buf_putc(bundle, '\n');
	}
	return 0;
}

int esc_options_set_trust(struct esc_options *options, const struct esc_http_request *request,
			  const char *added, struct esc_err *err) {
	const char *chosen = esc_variable(request->ca_variable);
	if (!chosen)
		chosen = esc_variable("SSL_CERT_FILE");
	ESC_SET(options, SSL_VERIFYPEER, 1L);
	ESC_SET(options, SSL_VERIFYHOST, 2L);
	ESC_SET(options, SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	if (request->peer && request->peer->ca_file) {
		ESC_SET(options, CAINFO, request->peer->ca_file);
		ESC_SET(options, CAPATH, NULL);
		return 0;
	}
	if (!chosen && !added)
		return 0;

	ESC_BUF(bundle);
	char *system = NULL;
	if (chosen) {
		ESC_SET(options, CAINFO, NULL);
		ESC_SET(options, CAPATH, NULL);
	} else if (esc_curl.easy_getinfo(options->easy, CURLINFO_CAINFO, &system) == CURLE_OK) {
		(void)add_certificates(options, system, &bundle, &(struct esc_err){ 0 });
	}
	int rc = add_certificates(options, chosen, &bundle, err);
	if (rc == 0)
		rc = add_certificates(options, added, &bundle, err);
	if (rc < 0 || bundle.failed)
		return rc < 0 ? rc : esc_fail_memory(err);
	struct curl_blob blob = { bundle.data, bundle.len, CURL_BLOB_COPY };
	ESC_SET(options, CAINFO_BLOB, &blob);
	ESC_SET(options, PROXY_CAINFO_BLOB, &blob);
	return 0;
}
