#include "client/remote/esc/user.h"

#include "client/remote/esc/session.h"

#define OAUTH "urn:ietf:params:oauth:"

int esc_rest_user(const struct esc_link *link, struct esc_arena *arena, struct esc_rest_user *ret,
		  struct esc_err *err) {
	ESC_TALK(talk, link, .err = err);
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(
		&talk, &(struct esc_question){ .path = "/api/user", .wants_json = true }, &answer);
	if (rc != 0)
		return rc;
	*ret = (struct esc_rest_user){ esc_rest_line(arena, answer.json, "githubLogin").ptr,
				       { .headers = esc_arena_copy(arena, answer.reply.headers) } };
	if (arena->exhausted)
		return esc_fail_memory(err);
	return ret->login[0] ? 0 : esc_talk_garbled(&talk, "login");
}

int esc_rest_default_org(const struct esc_link *link, struct esc_arena *arena, const char **org,
			 struct esc_err *err) {
	ESC_TALK(talk, link, .err = err);
	const struct esc_value *reply;
	int rc = esc_talk_get(&talk, "/api/user/organizations/default", &reply);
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

static const struct esc_value *request_for(struct esc_talk *talk,
					   const struct esc_rest_trade *trade) {
	const char *kind = trade->team ? "team" : trade->user ? "personal" : "organization";
	const char *scope = trade->team   ? ESC_TALK_TEXT(talk, "team:%s", trade->team)
			    : trade->user ? ESC_TALK_TEXT(talk, "user:%s", trade->user)
					  : "";
	const char *audience = ESC_TALK_TEXT(talk, "urn:pulumi:org:%s", trade->org);
	const char *type = ESC_TALK_TEXT(talk, "urn:pulumi:token-type:access_token:%s", kind);
	return ESC_OBJECT_OF(
		&talk->scratch,
		{ "grant_type", esc_talk_string(talk, OAUTH "grant-type:token-exchange") },
		{ "subject_token", esc_plain_string(&talk->scratch, trade->token) },
		{ "subject_token_type", esc_talk_string(talk, OAUTH "token-type:id_token") },
		{ "audience", esc_talk_string(talk, audience) },
		{ "requested_token_type", esc_talk_string(talk, type) },
		{ "scope", esc_talk_string(talk, scope) },
		{ "expiration", esc_talk_number(talk, trade->seconds) });
}

/* `secret` is the token in the request. The refresh token stays unless the reply has another. */
static int ask_for_tokens(struct esc_talk *talk, const struct esc_value *request,
			  struct esc_str secret, struct esc_arena *arena,
			  struct esc_token_pair *tokens) {
	struct esc_question question = { .method = "POST",
					 .path = "/api/oauth/token",
					 .json = request,
					 .token = secret,
					 .is_harmless = true,
					 .wants_json = true,
					 .missing = "the service has no such exchange" };
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(talk, &question, &answer);
	if (rc != 0)
		return rc;
	struct esc_str refresh = esc_field_text(answer.json, "refresh_token");
	tokens->access = esc_arena_copy(arena, esc_field_text(answer.json, "access_token"));
	if (refresh.len)
		tokens->refresh = esc_arena_copy(arena, refresh);
	if (arena->exhausted)
		return esc_fail_memory(talk->err);
	return tokens->access.len ? 0 : esc_talk_garbled(talk, "access token");
}

int esc_rest_trade(const struct esc_link *link, const struct esc_rest_trade *trade,
		   struct esc_arena *arena, struct esc_token_pair *ret, struct esc_err *err) {
	ESC_TALK(talk, link, .err = err);
	*ret = (struct esc_token_pair){ 0 };
	int rc = ask_for_tokens(&talk, request_for(&talk, trade), trade->token, arena, ret);
	return rc != 0 ? esc_fail(err, rc, "cannot exchange the OIDC token") : 0;
}

int esc_rest_refresh(const struct esc_link *link, struct esc_arena *arena,
		     struct esc_token_pair *tokens, struct esc_err *err) {
	const struct esc_link anonymous = { .network = link->network, .address = link->address };
	ESC_TALK(talk, &anonymous, .err = err);
	const struct esc_value *request = ESC_OBJECT_OF(
		&talk.scratch, { "grant_type", esc_talk_string(&talk, "refresh_token") },
		{ "refresh_token", esc_plain_string(&talk.scratch, tokens->refresh) });
	int rc = ask_for_tokens(&talk, request, tokens->refresh, arena, tokens);
	return rc != 0 ? esc_fail(err, rc, "cannot refresh the access token") : 0;
}
