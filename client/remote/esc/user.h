/* The ESC API's routes for the current user and for tokens. Results live in the caller's arena, and
 * any thread may call these. */
#pragma once

#include "client/remote/endpoint.h"

struct esc_rest_user {
	const char *login;
	struct esc_http_reply reply; /* its headers alone */
};

int esc_rest_user(const struct esc_endpoint *endpoint, struct esc_arena *arena,
		  struct esc_rest_user *ret, struct esc_err *err);
/* The org that the service suggests. It leaves `org` alone if there is none. */
int esc_rest_default_org(const struct esc_endpoint *endpoint, struct esc_arena *arena,
			 const char **org, struct esc_err *err);

/* An OIDC token, and the org, team or user whose access token is wanted for it. */
struct esc_rest_token_exchange {
	struct esc_str token;
	const char *org;
	const char *team, *user; /* one at most; with neither, the org's */
	uint32_t seconds;        /* 0 for the service's default */
};

struct esc_token_pair {
	struct esc_str access;
	struct esc_str refresh; /* empty if there is none */
};

int esc_rest_token_exchange(const struct esc_endpoint *endpoint,
			    const struct esc_rest_token_exchange *exchange, struct esc_arena *arena,
			    struct esc_token_pair *ret, struct esc_err *err);
/* Gets a new access token with the refresh token, which the service may replace too. */
int esc_rest_refresh(const struct esc_endpoint *endpoint, struct esc_arena *arena,
		     struct esc_token_pair *tokens, struct esc_err *err);
