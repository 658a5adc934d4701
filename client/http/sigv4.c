/* Signs a request with AWS Signature Version 4, for a given time. */
#include "client/http/options.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <time.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define TARGET "X-Amz-Target"

/* HMAC-SHA256, or plain SHA-256 if the key's ptr is NULL. A failure exhausts the arena. */
static struct esc_str sha256(struct esc_arena *arena, struct esc_str key, struct esc_str text) {
	unsigned char *hash = (unsigned char *)esc_arena_chars(arena, SHA256_DIGEST_LENGTH);
	const unsigned char *bytes = (const unsigned char *)text.ptr;
	if (hash &&
	    (key.ptr ? HMAC(EVP_sha256(), key.ptr, (int)key.len, bytes, text.len, hash, NULL)
		     : SHA256(bytes, text.len, hash)))
		return (struct esc_str){ (const char *)hash, SHA256_DIGEST_LENGTH };
	arena->exhausted = true;
	return ESC_STR("");
}

static const char *hex_sha256(struct esc_arena *arena, struct esc_str key, struct esc_str text) {
	struct esc_str hash = sha256(arena, key, text);
	char digits[2 * SHA256_DIGEST_LENGTH + 1] = "";
	esc_hex(hash.ptr, hash.len, digits);
	return esc_arena_copy(arena, esc_str_of(digits)).ptr;
}

static struct esc_str target_of(const struct esc_http_request *request) {
	for (size_t i = 0; i < ESC_HTTP_HEADERS_MAX; i++)
		if (request->headers[i].name && strcmp(request->headers[i].name, TARGET) == 0)
			return request->headers[i].value;
	return ESC_STR("");
}

/* As libcurl writes the Host header: without the scheme's own port. */
static struct esc_str host_of(const struct esc_url *url) {
	struct esc_str host = esc_str_of(strstr(url->origin, "://") + strlen("://"));
	if (strcmp(url->port, url->is_https ? "443" : "80") == 0)
		host.len -= 1 + strlen(url->port);
	return host;
}

/* Writes the canonical request, and the list of the headers that it covers. */
static void write_canonical(const struct esc_http_request *request, const struct esc_url *url,
			    const char *date, struct esc_arena *arena, struct esc_buf *text,
			    struct esc_buf *names) {
	const struct esc_header sorted[] = {
		{ .name = "content-type", .value = esc_str_of(request->content_type) },
		{ .name = "host", .value = host_of(url) },
		{ .name = "x-amz-date", .value = esc_str_of(date) },
		{ .name = "x-amz-security-token", .value = request->sigv4.session_token },
		{ .name = "x-amz-target", .value = target_of(request) },
	};
	const char *path = strchr(strstr(url->text, "://") + strlen("://"), '/');
	esc_buf_printf(text, "POST\n%s\n\n", path ? path : "/");
	for (const struct esc_header *it = sorted; it < sorted + ESC_COUNT(sorted); it++) {
		if (!it->value.len)
			continue;
		esc_buf_printf(text, "%s:%.*s\n", it->name, (int)it->value.len, it->value.ptr);
		esc_buf_printf(names, "%s%s", names->len ? ";" : "", it->name);
	}
	esc_buf_printf(text, "\n%s\n%s", esc_buf_to_arena(names, arena).ptr,
		       hex_sha256(arena, (struct esc_str){ 0 }, request->body));
}

bool esc_sigv4_sign(const struct esc_http_request *request, const struct esc_url *url,
		    struct esc_arena *arena, struct esc_signed_headers *ret) {
	const struct esc_sigv4 *login = &request->sigv4;
	char date[sizeof("YYYYMMDDTHHMMSSZ")] = "";
	struct tm parts;
	if (!gmtime_r(&(time_t){ login->time / ESC_SECOND }, &parts) ||
	    !strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", &parts))
		return false;
	ESC_BUF(canonical);
	ESC_BUF(names);
	write_canonical(request, url, date, arena, &canonical, &names);

	struct esc_str scope =
		esc_arena_printf(arena, "%.8s/%.*s/%s/aws4_request", date, (int)login->region.len,
				 login->region.ptr, login->service);
	struct esc_str key =
		esc_arena_printf(arena, "AWS4%.*s", (int)login->secret.len, login->secret.ptr);
	for (struct esc_str part, rest = scope; rest.len;) {
		(void)esc_str_cut(rest, '/', &part, &rest);
		key = sha256(arena, key, part);
	}
	struct esc_str statement = esc_arena_printf(
		arena, ALGORITHM "\n%s\n%s\n%s", date, scope.ptr,
		hex_sha256(arena, (struct esc_str){ 0 }, esc_buf_to_arena(&canonical, arena)));
	*ret = (struct esc_signed_headers){
		esc_arena_copy(arena, esc_str_of(date)),
		esc_arena_printf(
			arena, ALGORITHM " Credential=%.*s/%s, SignedHeaders=%s, Signature=%s",
			(int)login->key_id.len, login->key_id.ptr, scope.ptr,
			esc_buf_to_arena(&names, arena).ptr, hex_sha256(arena, key, statement)),
	};
	return !arena->exhausted;
}
