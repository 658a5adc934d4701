#include "client/remote/endpoint.h"

#include "client/remote/reply.h"
#include "core/base/limits.h"
#include "core/base/thread.h"
#include "core/lang/value/json.h"

#define SOCKET_SCHEME "unix:"

enum {
	/* A shorter token could be any part of a reply. */
	RECOGNISABLE_BYTES_MIN = 8,
	/* A token that was stored meanwhile may have expired too, and then needs a refresh. */
	RENEWALS_MAX = 2,
};

struct esc_renewal {
	esc_token_finder *find;
	const void *context;
	pthread_mutex_t mutex;
	size_t len; /* 0 while the endpoint's own token serves */
	char token[ESC_ENDPOINT_TOKEN_BYTES_MAX];
};

struct esc_renewal *esc_renewal_new(struct esc_arena *arena, esc_token_finder *find,
				    const void *context) {
	struct esc_renewal *renewal = ESC_NEW(arena, struct esc_renewal, 1);
	if (renewal)
		*renewal = (struct esc_renewal){ .find = find,
						 .context = context,
						 .mutex = PTHREAD_MUTEX_INITIALIZER };
	return renewal;
}

static struct esc_str current_token(const struct esc_endpoint *endpoint, struct esc_arena *arena) {
	struct esc_renewal *renewal = endpoint->renewal;
	if (!renewal)
		return endpoint->token;
	ESC_LOCKED(&renewal->mutex);
	return renewal->len
		       ? esc_arena_copy(arena, (struct esc_str){ renewal->token, renewal->len })
		       : endpoint->token;
}

/* Returns 1, or 0 if there is no other token than the one that was refused. */
static int renew(const struct esc_endpoint *endpoint, struct esc_arena *arena,
		 struct esc_str *token, struct esc_err *err) {
	struct esc_renewal *renewal = endpoint->renewal;
	struct esc_str found = *token;
	int rc = renewal ? renewal->find(renewal->context, endpoint, arena, &found, err) : 0;
	if (!renewal || rc < 0 || found.len > sizeof(renewal->token) || esc_str_eq(found, *token))
		return rc;
	ESC_LOCKED(&renewal->mutex);
	memcpy(renewal->token, found.ptr, found.len);
	renewal->len = found.len;
	*token = found;
	return 1;
}

bool esc_endpoint_is_socket(const char *address) {
	return esc_str_starts(esc_str_of(address), SOCKET_SCHEME);
}

/* libcurl resolves `localhost` by itself, but may leave the names below it to DNS. */
static bool is_surely_loopback(const struct esc_url *url) {
	return esc_network_is_loopback(url) && !strcasestr(url->host, ".localhost");
}

int esc_endpoint_check(const char *address, struct esc_err *err) {
	if (esc_endpoint_is_socket(address))
		return 0;
	ESC_ARENA(arena);
	struct esc_url url;
	int rc = esc_url_parse(&arena, NULL, esc_str_of(address), &url, err);
	if (rc == 0 && !url.is_https && !is_surely_loopback(&url))
		return esc_fail(err, -EPERM,
				"%s is not this machine, so the token and the secrets would travel "
				"in clear; use https://",
				url.origin);
	return rc;
}

void esc_endpoint_redact_token(struct esc_str body, struct esc_str token) {
	if (token.len < RECOGNISABLE_BYTES_MIN)
		return;
	for (size_t at; (at = esc_str_find(body, token)) < body.len;
	     body = esc_str_from(body, at + token.len))
		memset((char *)body.ptr + at, '*', token.len);
}

static int send_with_token(const struct esc_endpoint *endpoint, struct esc_str token,
			   struct esc_http_request request, struct esc_deadline deadline,
			   struct esc_arena *arena, struct esc_http_reply *ret,
			   struct esc_err *err) {
	ESC_ARENA(scratch);
	bool is_socket = esc_endpoint_is_socket(endpoint->address);
	const struct esc_peer peer = { .socket = is_socket
							 ? endpoint->address + strlen(SOCKET_SCHEME)
							 : NULL,
				       .reply_bytes_max = ESC_EVAL_BYTES_MAX };
	struct esc_network network = *endpoint->network;
	if (!esc_str_starts_nocase(esc_str_of(endpoint->address), "https:"))
		network.no_proxy = "*"; /* a proxy would see the token and the secrets */
	request.peer = &peer;
	request.url = esc_arena_printf(&scratch, "%s%.*s",
				       is_socket ? "http://localhost" : endpoint->address,
				       (int)request.url.len, request.url.ptr);
	if (token.len)
		request.headers[ESC_HTTP_HEADERS_MAX - 1] =
			(struct esc_header){ .name = "Authorization",
					     .value = esc_arena_printf(&scratch, "token %.*s",
								       (int)token.len, token.ptr),
					     .is_secret = true };
	if (scratch.exhausted)
		return esc_fail_memory(err);
	int rc = esc_http_call(&network, &request, deadline, arena, ret, err);
	if (rc == 0 && ret->outcome != 0)
		esc_endpoint_redact_token(ret->body, token);
	return rc;
}

/* Only the server knows why its socket refused this user, so its reason is passed on. */
static int fail_without_token(const struct esc_endpoint *endpoint,
			      const struct esc_http_reply *reply, struct esc_err *err) {
	ESC_ARENA(arena);
	const struct esc_value *json;
	struct esc_str reason = ESC_STR("");
	if (esc_json_read(&(struct esc_value_builder){ .arena = &arena }, reply->body, &json,
			  &(struct esc_err){ 0 }) == 0)
		reason = esc_rest_line(&arena, json, "message");
	return esc_fail(err, -EKEYREJECTED, "%s did not let this user in%s%s", endpoint->address,
			reason.len ? ": " : "", reason.ptr);
}

int esc_endpoint_call(const struct esc_endpoint *endpoint, const struct esc_http_request *request,
		      struct esc_deadline deadline, struct esc_arena *arena,
		      struct esc_http_reply *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str token = current_token(endpoint, &scratch);
	if (!deadline.at)
		deadline.at = esc_clock_monotonic() + ESC_ENDPOINT_TIMEOUT;
	int rc = scratch.exhausted ? esc_fail_memory(err)
				   : esc_endpoint_check(endpoint->address, err);
	if (rc == 0)
		rc = send_with_token(endpoint, token, *request, deadline, arena, ret, err);
	for (int i = 0; rc == 0 && ret->status == 401 && i < RENEWALS_MAX; i++) {
		rc = renew(endpoint, &scratch, &token, err);
		if (rc <= 0)
			break;
		rc = send_with_token(endpoint, token, *request, deadline, arena, ret, err);
	}
	if (rc != 0 || ret->status != 401)
		return rc;
	if (!token.len)
		return fail_without_token(endpoint, ret, err);
	return esc_fail(err, -EKEYREJECTED,
			"%s does not accept the access token, which may have expired; set "
			"PULUMI_ACCESS_TOKEN to another, or unset it and run `escfs login %s`",
			endpoint->address, endpoint->address);
}
