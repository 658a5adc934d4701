/* Copies a request out of evhttp, and refuses one that is framed ambiguously. */
#include "core/api/http/request.h"

#include "core/base/secure.h"

static const char *method_name(enum evhttp_cmd_type type) {
	static const struct {
		enum evhttp_cmd_type type;
		const char *name;
	} methods[] = {
		{ EVHTTP_REQ_GET, "GET" },     { EVHTTP_REQ_POST, "POST" },
		{ EVHTTP_REQ_HEAD, "HEAD" },   { EVHTTP_REQ_PUT, "PUT" },
		{ EVHTTP_REQ_PATCH, "PATCH" }, { EVHTTP_REQ_DELETE, "DELETE" },
	};
	for (size_t i = 0; i < ESC_COUNT(methods); i++)
		if (methods[i].type == type)
			return methods[i].name;
	return "";
}

static struct esc_str unescape(struct esc_str text, bool is_form, struct esc_arena *arena) {
	struct esc_str copy = esc_arena_copy(arena, text);
	if (!strpbrk(copy.ptr, "%+"))
		return copy;
	size_t len = 0;
	char *plain = esc_ev.evhttp_uridecode(copy.ptr, is_form, &len);
	arena->exhausted |= !plain;
	copy = plain ? esc_arena_copy(arena, (struct esc_str){ plain, len }) : copy;
	esc_wiping_free(plain);
	return copy;
}

static void read_target(const struct evhttp_uri *uri, struct esc_arena *arena,
			struct esc_server_request *http) {
	const char *path = esc_ev.evhttp_uri_get_path(uri),
		   *query = esc_ev.evhttp_uri_get_query(uri);
	for (struct esc_str part, rest = esc_str_of(path ? path : ""); rest.len;) {
		esc_str_cut(rest, '/', &part, &rest);
		if (part.len)
			ESC_APPEND(arena, http->path.items, http->path.count,
				   unescape(part, false, arena));
	}
	for (struct esc_str name, value, rest = esc_str_of(query ? query : ""); rest.len;) {
		esc_str_cut(rest, '&', &name, &rest);
		esc_str_cut(name, '=', &name, &value);
		if (name.len)
			ESC_APPEND(arena, http->query.items, http->query.count,
				   (struct esc_field){ unescape(name, true, arena),
						       unescape(value, true, arena) });
	}
}

static void read_headers(const struct evkeyvalq *headers, struct esc_arena *arena,
			 struct esc_fields *fields) {
	const struct evkeyval *header;
	TAILQ_FOREACH (header, headers, next) {
		struct esc_str name = esc_arena_copy(arena, esc_str_of(header->key));
		for (char *c = (char *)name.ptr; *c; c++)
			if (esc_is_alpha(*c))
				*c |= 'a' - 'A';
		ESC_APPEND(arena, fields->items, fields->count,
			   (struct esc_field){ name,
					       esc_arena_copy(arena, esc_str_of(header->value)) });
	}
}

/* Guards against request smuggling: true if any proxy must end the request where evhttp did. */
static bool is_framed(const struct esc_server_request *http) {
	size_t count = 0;
	for (size_t i = 0; i < http->headers.count; i++) {
		struct esc_field header = http->headers.items[i];
		uint32_t len;
		if (memchr(header.name.ptr, ' ', header.name.len) ||
		    memchr(header.name.ptr, '\t', header.name.len))
			return false;
		if (esc_str_is(header.name, "content-length") &&
		    (count++ || !esc_str_to_u32(header.value, &len) || len != http->body.len))
			return false;
		if (esc_str_is(header.name, "transfer-encoding") &&
		    (count++ || !esc_str_is_nocase(header.value, "chunked") ||
		     strcmp(http->method, "HEAD") == 0))
			return false;
	}
	return true;
}

int esc_decode_request(struct evhttp_request *evhttp, struct esc_arena *arena,
		       struct esc_server_request *http, struct esc_err *err) {
	http->method = method_name(esc_ev.evhttp_request_get_command(evhttp));
	read_target(esc_ev.evhttp_request_get_evhttp_uri(evhttp), arena, http);
	read_headers(esc_ev.evhttp_request_get_input_headers(evhttp), arena, &http->headers);
	struct evbuffer *input = esc_ev.evhttp_request_get_input_buffer(evhttp);
	size_t len = esc_ev.evbuffer_get_length(input);
	char *body = esc_arena_chars(arena, len);
	if (!body || arena->exhausted)
		return esc_fail_memory(err);
	esc_ev.evbuffer_remove(input, body, len);
	http->body = (struct esc_str){ body, len };
	for (size_t i = 0; i < http->path.count; i++)
		if (strlen(http->path.items[i].ptr) != http->path.items[i].len)
			return esc_fail(err, -EINVAL, "a path cannot hold a NUL");
	return is_framed(http)
		       ? 0
		       : esc_fail(err, -EINVAL, "the headers do not say where the body ends");
}
