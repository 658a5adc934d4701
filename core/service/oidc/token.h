/* The OIDC tokens that escfs signs for providers. The subject always names the environment that
 * declares the call. A provider that asks for one must be one that `takes_context`. */
#pragma once

#include "core/service/oidc/keyring.h"
#include "core/service/oidc/subject.h"

struct esc_jwt {
	struct esc_str text; /* a secret, terminated, in the call's arena */
	int64_t expires;     /* since 1970 */
};

struct esc_token_request {
	/* "aws" gives the audience aws:ORG, but the bare ORG in the project `default`. */
	const char *audience_prefix;
	/* Taken as it is. With neither, the audience is the bare ORG. */
	struct esc_str audience;
	const struct esc_value *subject_attributes; /* the input; NULL if it is absent */
	struct esc_str body_hash;                   /* a claim; with it, there is a `jti` too */
};

/* A token of the first format, for vendors' logins and `external`. It lasts an hour. */
int esc_token_for_login(const struct esc_invocation *call, const struct esc_token_request *request,
			struct esc_jwt *ret, struct esc_err *err);
/* A token of the second format, whose subject is made of ids. */
int esc_token_for_audience(const struct esc_invocation *call, struct esc_str audience,
			   int64_t lifetime, struct esc_jwt *ret, struct esc_err *err);
