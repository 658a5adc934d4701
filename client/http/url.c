#include "client/http/url.h"

#include "client/http/libcurl.h"

bool esc_url_has_scheme(struct esc_str text) {
	return esc_str_starts_nocase(text, "http://") || esc_str_starts_nocase(text, "https://");
}

static void free_parser(CURLU **parser) {
	esc_curl.url_cleanup(*parser);
}

static struct esc_str part_of(CURLU *parser, CURLUPart part, unsigned flags,
			      struct esc_arena *arena) {
	char *text = NULL;
	arena->exhausted |= esc_curl.url_get(parser, part, &text, flags) == CURLUE_OUT_OF_MEMORY;
	struct esc_str copy = esc_arena_copy(arena, esc_str_of(text ? text : ""));
	esc_curl.free(text);
	return copy;
}

int esc_url_parse(struct esc_arena *arena, const struct esc_url *base, struct esc_str text,
		  struct esc_url *ret, struct esc_err *err) {
	int rc = esc_curl_start(err);
	if (rc < 0)
		return rc;
	ESC_AUTO(free_parser) CURLU *parser = esc_curl.url();
	const char *terminated = esc_arena_copy(arena, text).ptr;
	if (!parser || arena->exhausted)
		return esc_fail_memory(err);
	if (strlen(terminated) != text.len)
		return esc_fail(err, -EINVAL, "the URL holds a NUL");
	const unsigned flags = CURLU_DISALLOW_USER | CURLU_PATH_AS_IS;
	CURLUcode code =
		base ? esc_curl.url_set(parser, CURLUPART_URL, base->text, flags) : CURLUE_OK;
	if (code == CURLUE_OK)
		code = esc_curl.url_set(parser, CURLUPART_URL, terminated, flags);
	struct esc_str whole = part_of(parser, CURLUPART_URL, 0, arena);
	if (!esc_url_has_scheme(base && code == CURLUE_OK ? whole : text) && !(base && code))
		return esc_fail(err, -EINVAL, "the URL must start with http:// or https://");
	if (code != CURLUE_OK)
		return esc_fail(err, -EINVAL, "the URL is not valid: %s",
				esc_curl.url_strerror(code));

	struct esc_str host = part_of(parser, CURLUPART_HOST, 0, arena);
	struct esc_url url = {
		.text = whole.ptr,
		.host = host.ptr,
		.port = part_of(parser, CURLUPART_PORT, CURLU_DEFAULT_PORT, arena).ptr,
		.is_https = esc_str_starts(whole, "https:")
	};
	url.origin = esc_arena_printf(arena, "%s://%s:%s", url.is_https ? "https" : "http",
				      host.ptr, url.port)
			     .ptr;
	if (esc_str_starts(host, "["))
		url.host = esc_arena_copy(arena, esc_str_slice(host, 1, host.len - 1)).ptr;
	*ret = url;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

struct esc_str esc_url_without_final_slashes(struct esc_str url) {
	while (url.len && url.ptr[url.len - 1] == '/')
		url.len--;
	return url;
}

void esc_url_add(struct esc_buf *buf, struct esc_str text) {
	const char *marks = esc_str_is(text, ".") || esc_str_is(text, "..") ? "" : "-._~";
	for (size_t i = 0; i < text.len; i++) {
		unsigned char c = (unsigned char)text.ptr[i];
		if (esc_is_alnum(c) || esc_is_one_of(c, marks))
			esc_buf_putc(buf, (char)c);
		else
			esc_buf_printf(buf, "%%%02X", c);
	}
}

void esc_url_add_path(struct esc_buf *buf, struct esc_str path) {
	for (bool more = path.len > 0; more;) {
		struct esc_str segment;
		more = esc_str_cut(path, '/', &segment, &path);
		if (segment.len) {
			esc_buf_putc(buf, '/');
			esc_url_add(buf, segment);
		}
	}
}

void esc_form_add(struct esc_buf *buf, const char *name, struct esc_str value) {
	if (!value.ptr)
		return;
	if (buf->len && buf->data[buf->len - 1] != '?')
		esc_buf_putc(buf, '&');
	esc_url_add(buf, esc_str_of(name));
	esc_buf_putc(buf, '=');
	esc_url_add(buf, value);
}
