#include "client/http/options.h"

#include <dirent.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/limits.h"

enum {
	IDLE_SECONDS_MAX = 20 /* an older idle connection is not reused */
};

void esc_options_record(struct esc_options *options, CURLcode code) {
	if (options->error == CURLE_OK)
		options->error = code;
}

void esc_options_done(struct esc_options *options) {
	esc_curl.easy_cleanup(options->easy);
	esc_curl.slist_free_all(options->headers);
	esc_curl.slist_free_all(options->connect_to);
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

static int set_signature(struct esc_options *options, const struct esc_http_request *request,
			 const struct esc_url *url, struct esc_err *err) {
	const struct esc_sigv4 *key = &request->sigv4;
	struct esc_arena *arena = &options->scratch;
	if (has_control(key->key_id) || has_control(key->secret) || has_control(key->region))
		return esc_fail(err, -EINVAL,
				"the access key holds a line break or another control character");
	int rc = add_header(options, "X-Amz-Security-Token", "", key->session_token, err);
	if (rc == 0 && key->time) {
		struct esc_signed_headers own;
		if (!esc_sigv4_sign(request, url, arena, &own))
			return esc_fail_memory(err);
		rc = add_header(options, "X-Amz-Date", "", own.date, err);
		return rc < 0 ? rc
			      : add_header(options, "Authorization", "", own.authorization, err);
	}
	ESC_SET(options, AWS_SIGV4,
		esc_arena_printf(arena, "aws:amz:%s:%s", esc_arena_copy(arena, key->region).ptr,
				 key->service)
			.ptr);
	ESC_SET(options, USERNAME, esc_arena_copy(arena, key->key_id).ptr);
	ESC_SET(options, PASSWORD, esc_arena_copy(arena, key->secret).ptr);
	return rc;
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
	/* Turn off "Expect: 100-continue", which delays a large body. A signed request keeps it,
	 * because libcurl would sign the empty header and not send it. */
	return request->sigv4.service ? 0 : add_line(options, "Expect:", err);
}

int esc_options_set_request(struct esc_options *options, const struct esc_http_request *request,
			    const struct esc_url *url, size_t reply_bytes_max,
			    struct esc_err *err) {
	int rc = add_header(options, "Authorization", "Bearer ", request->bearer, err);
	for (size_t i = 0; rc == 0 && i < ESC_HTTP_HEADERS_MAX; i++)
		rc = add_header(options, request->headers[i].name, "", request->headers[i].value,
				err);
	if (rc == 0 && request->peer)
		rc = set_peer(options, request, err);
	if (rc == 0 && request->sigv4.service)
		rc = set_signature(options, request, url, err);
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
	if (request->accepts_gzip)
		ESC_SET(options, ACCEPT_ENCODING, "gzip");
	ESC_SET(options, CUSTOMREQUEST, request->method);
	ESC_SET(options, HTTPHEADER, options->headers);
	ESC_SET(options, USERAGENT, "escfs/" ESCFS_VERSION);
	return rc;
}

static int add_certificates(struct esc_options *options, const char *path, struct esc_buf *bundle,
			    struct esc_err *err) {
	struct esc_str text;
	if (!path)
		return 0;
	int rc = esc_file_read(path, ESC_REPLY_BYTES_MAX, &options->scratch, &text);
	if (rc < 0)
		return esc_fail(err, -EINVAL, "cannot read the certificates in %s: %s",
				ESC_QUOTE_TEXT(path), strerror(-rc));
	esc_buf_add(bundle, text);
	esc_buf_putc(bundle, '\n');
	return 0;
}

/* Adds every file in the folder. libcurl itself would take only files that are named by their
 * hash. */
static int add_folder(struct esc_options *options, const char *path, struct esc_buf *bundle,
		      struct esc_err *err) {
	DIR *folder = opendir(path);
	if (!folder)
		return esc_fail(err, -EINVAL, "cannot read the certificates in %s: %s",
				ESC_QUOTE_TEXT(path), strerror(errno));
	int rc = 0;
	for (const struct dirent *entry; rc == 0 && (entry = readdir(folder));) {
		const char *file =
			esc_arena_printf(&options->scratch, "%s/%s", path, entry->d_name).ptr;
		struct stat status;
		if (stat(file, &status) == 0 && S_ISREG(status.st_mode))
			rc = add_certificates(options, file, bundle, err);
	}
	closedir(folder);
	return rc == 0 && !bundle->len
		       ? esc_fail(err, -EINVAL, "%s holds no certificates", ESC_QUOTE_TEXT(path))
		       : rc;
}

int esc_options_set_server_name(struct esc_options *options, const struct esc_url *url,
				const char *name, struct esc_err *err) {
	struct esc_arena *arena = &options->scratch;
	if (!esc_str_is_word(esc_str_of(name), "-._"))
		return esc_fail(err, -EINVAL, "%s is not a server's name", ESC_QUOTE_TEXT(name));
	/* libcurl verifies the URL's host, so the name goes there and the host is connected to. */
	const char *authority = url->origin + strlen("https://");
	const char *path = strchr(url->text + strlen("https://"), '/');
	options->connect_to =
		esc_curl.slist_append(NULL, esc_arena_printf(arena, "::%s", authority).ptr);
	if (!options->connect_to)
		return esc_fail_memory(err);
	ESC_SET(options, CONNECT_TO, options->connect_to);
	ESC_SET(options, URL,
		esc_arena_printf(arena, "https://%s:%s%s", name, url->port, path ? path : "").ptr);
	return 0;
}

int esc_options_set_trust(struct esc_options *options, const struct esc_http_request *request,
			  const char *added, struct esc_err *err) {
	const char *chosen = esc_variable(request->ca_variable);
	const char *folder = chosen ? NULL : esc_variable(request->ca_folder_variable);
	if (!chosen && !folder)
		chosen = esc_variable("SSL_CERT_FILE");
	ESC_SET(options, SSL_VERIFYPEER, 1L);
	ESC_SET(options, SSL_VERIFYHOST, 2L);
	ESC_SET(options, SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	if (request->peer && request->peer->ca_file) {
		ESC_SET(options, CAINFO, request->peer->ca_file);
		ESC_SET(options, CAPATH, NULL);
		return 0;
	}
	if (!chosen && !folder && !added)
		return 0;

	ESC_BUF(bundle);
	char *system = NULL;
	if (chosen || folder) {
		ESC_SET(options, CAINFO, NULL);
		ESC_SET(options, CAPATH, NULL);
	} else if (esc_curl.easy_getinfo(options->easy, CURLINFO_CAINFO, &system) == CURLE_OK) {
		(void)add_certificates(options, system, &bundle, &(struct esc_err){ 0 });
	}
	int rc = folder ? add_folder(options, folder, &bundle, err)
			: add_certificates(options, chosen, &bundle, err);
	if (rc == 0)
		rc = add_certificates(options, added, &bundle, err);
	if (rc < 0 || bundle.failed)
		return rc < 0 ? rc : esc_fail_memory(err);
	struct curl_blob blob = { .data = bundle.data, .len = bundle.len, .flags = CURL_BLOB_COPY };
	ESC_SET(options, CAINFO_BLOB, &blob);
	ESC_SET(options, PROXY_CAINFO_BLOB, &blob);
	return 0;
}
