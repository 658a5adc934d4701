/* Tokens, each of which stands for a user and groups. Only their hashes are stored. */
#pragma once

#include "core/service/token/token_list.h"

struct esc_token {
	const char *name; /* one user's are distinct */
	uid_t uid;
	gid_t *groups; /* the first, if there is any, is the user's own */
	size_t group_count;
	struct esc_author_stamp issued;
	int64_t expires; /* since 1970 */
};

struct esc_tokens {
	struct esc_token *items;
	size_t count;
};

struct esc_new_token_args {
	const char *name;
	const uid_t *uid;    /* NULL for the caller */
	const gid_t *groups; /* NULL for the caller's or, with another user, that one's */
	size_t group_count;
	int64_t lifetime; /* 0 for the default */
};

/* Gives the token's text, which cannot be had again. One that is made with a token ends with that
 * one, at the latest. -EDQUOT if the user has too many. */
ESC_DECLARE_OP(esc_new_token_op, struct esc_new_token_args, struct esc_str);
/* The caller's tokens that are in force or, for the store's owner, everyone's. */
ESC_DECLARE_OP(esc_tokens_op, struct esc_none, struct esc_tokens);

struct esc_remove_token_args {
	const char *name;
	const uid_t *uid; /* NULL for the caller */
};

ESC_DECLARE_OP(esc_remove_token_op, struct esc_remove_token_args, struct esc_none);

/* Clears the store of the tokens that have ended. A server calls it now and then. */
int esc_tokens_sweep(struct esc_service *service, struct esc_err *err);

/* How long the user database is believed. */
#define ESC_ACCOUNTS_TTL (5 * ESC_SECOND)

/* Finds whom a token stands for. The content is a `struct esc_caller` with a bearer, and no
 * process. -EKEYREJECTED, with no message, for a token that is not in force. */
int esc_token_login(struct esc_service *service, struct esc_str text, enum esc_blocking blocking,
		    struct esc_cached **ret, struct esc_err *err);
