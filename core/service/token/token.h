/* Tokens, each of which stands for a user and groups. Only their hashes are stored. */
#pragma once

#include "core/service/service.h"

struct esc_token {
	const char *name; /* one user's are distinct */
	uid_t uid;
	gid_t *groups; /* the first is the user's own */
	size_t group_count;
	struct esc_mark issued;
	int64_t expires; /* since 1970 */
};

struct esc_tokens {
	struct esc_token *items;
	size_t count;
};

struct esc_token_wish {
	const char *name;
	const uid_t *uid;    /* NULL for the caller */
	const gid_t *groups; /* NULL for the caller's or, with another user, that one's */
	size_t group_count;
	int64_t lifetime; /* 0 for the default */
};
