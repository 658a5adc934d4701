#include "client/remote/esc/user.h"

#include "client/remote/esc/session.h"

#define OAUTH "urn:ietf:params:oauth:"

int esc_rest_user(const struct esc_endpoint *endpoint, struct esc_arena *arena,
		  struct esc_rest_user *ret, struct esc_err *err) {
	ESC_REST_SESSION(session, endpoint, .err = err);
	struct esc_rest_response response;
	int rc = esc_rest_send(
		&session, &(struct esc_rest_request){ .path = "/api/user", .wants_json = true },
		&response);
	if (rc != 0)
		return rc;
	*ret = (struct esc_rest_user){ esc_rest_line(arena, response.json, "githubLogin").ptr,
				       { .headers =
						 esc_arena_copy(arena, response.reply.headers) } };
	if (arena->exhausted)
		return esc_fail_memory(err);
	return ret->login[0] ? 0 : esc_rest_malformed(&session, "login");
}

int esc_rest_default_org(const struct esc_endpoint *endpoint, struct esc_arena *arena,
			 const char **org, struct esc_err *err) {
	ESC_REST_SESSION(session, endpoint, .err = err);
	const struct esc_value *reply;
	int rc = esc_rest_session_get(&session, "/api/user/organizations/default", &reply);
	if (rc == -ENOENT || rc == -EACCES) {
		esc_err_clear(err);
		return 0;
	}
	for (size_t i = 0; rc == 0 && reply->kind == ESC_OBJECT && i < reply->count; i++) {
		const struct esc_member *member = &reply->members[i];
		if (esc_str_is_nocase(member->key, "githubLogin") &&
		    member->value->kind == ESC_STRING &&
		    esc_name_append(&(struct esc_name){ 0 }, member->value->text, NULL) == 0)
			*org = esc_arena_copy(arena, member->value->text).ptr;
	}
	return arena->exhausted ? esc_fail_memory(err) : rc;
}

static const struct esc_value *request_for(struct esc_rest_session *session,
					   const struct esc_rest_token_exchange *exchange) {
	const char *kind = exchange->team ? "team" : exchange->user ? "personal" : "organization";
	const char *scope =
		exchange->team   ? ESC_REST_SESSION_TEXT(session, "team:%s", exchange->team)
		: exchange->user ? ESC_REST_SESSION_TEXT(session, "user:%s", exchange->user)
				 : "";
	const char *audience = ESC_REST_SESSION_TEXT(session, "urn:pulumi:org:%s", exchange->org);
	const char *type =
		ESC_REST_SESSION_TEXT(session, "urn:pulumi:token-type:access_token:%s", kind);
	return ESC_OBJECT_OF(
		&session->scratch,
		{ "grant_type",
		  esc_rest_session_string(session, OAUTH "grant-type:token-exchange") },
		{ "subject_token", esc_plain_string(&session->scratch, exchange->token) },
		{ "subject_token_type",
		  esc_rest_session_string(session, OAUTH "token-type:id_token") },
		{ "audience", esc_rest_session_string(session, audience) },
		{ "requested_token_type", esc_rest_session_string(session, type) },
		{ "scope", esc_rest_session_string(session, scope) },
		{ "expiration", esc_rest_session_number(session, exchange->seconds) });
}

/* `secret` is the token in the request. The refresh token stays unless the reply has another. */
static int request_tokens(struct esc_rest_session *session, const struct esc_value *request,
			  struct esc_str secret, struct esc_arena *arena,
			  struct esc_token_pair *tokens) {
	struct esc_rest_request rest_request = { .method = "POST",
						 .path = "/api/oauth/token",
						 .json = request,
						 .token = secret,
						 .is_idempotent = true,
						 .wants_json = true,
						 .missing = "the service has no such exchange" };
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	if (rc != 0)
		return rc;
	struct esc_str refresh = esc_field_text(response.json, "refresh_token");
	tokens->access = esc_arena_copy(arena, esc_field_text(response.json, "access_token"));
	if (refresh.len)
		tokens->refresh = esc_arena_copy(arena, refresh);
	if (arena->exhausted)
		return esc_fail_memory(session->err);
	return tokens->access.len ? 0 : esc_rest_malformed(session, "access token");
}

int esc_rest_token_exchange(const struct esc_endpoint *endpoint,
			    const struct esc_rest_token_exchange *exchange, struct esc_arena *arena,
			    struct esc_token_pair *ret, struct esc_err *err) {
	ESC_REST_SESSION(session, endpoint, .err = err);
	*ret = (struct esc_token_pair){ 0 };
	int rc = request_tokens(&session, request_for(&session, exchange), exchange->token, arena,
				ret);
	return rc != 0 ? esc_fail(err, rc, "cannot exchange the OIDC token") : 0;
}

int esc_rest_refresh(const struct esc_endpoint *endpoint, struct esc_arena *arena,
		     struct esc_token_pair *tokens, struct esc_err *err) {
	const struct esc_endpoint anonymous = { .network = endpoint->network,
						.address = endpoint->address };
	ESC_REST_SESSION(session, &anonymous, .err = err);
	const struct esc_value *request = ESC_OBJECT_OF(
		&session.scratch,
		{ "grant_type", esc_rest_session_string(&session, "refresh_token") },
		{ "refresh_token", esc_plain_string(&session.scratch, tokens->refresh) });
	int rc = request_tokens(&session, request, tokens->refresh, arena, tokens);
	return rc != 0 ? esc_fail(err, rc, "cannot refresh the access token") : 0;
}
