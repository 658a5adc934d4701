/* One user's tokens, which one metadata item of the store holds. A token's text says which metadata
 * item that is. */
#pragma once

#include "core/base/clock.h"
#include "core/model/user.h"
#include "core/service/runtime/damage.h"
#include "core/service/txn/transaction.h"

#define ESC_TOKEN_PREFIX "escfs_"
#define ESC_TOKEN_DAY (86400 * ESC_SECOND)
#define ESC_TOKEN_TERM_DEFAULT (30 * ESC_TOKEN_DAY)
#define ESC_TOKEN_TERM_MAX (3650 * ESC_TOKEN_DAY)

enum {
	ESC_TOKEN_BYTES = sizeof(ESC_TOKEN_PREFIX) - 1 + 64,
	ESC_TOKEN_NAME_BYTES_MAX = 64,
	ESC_TOKENS_PER_USER_MAX = 100,
	ESC_TOKEN_GENERATIONS_MAX = 4, /* of tokens made with tokens */
};

/* What a group is to a token. */
enum esc_membership {
	ESC_GIVEN,   /* it counts if the store's owner gave it, or the user has no account */
	ESC_VOUCHED, /* it counts only while the user database lists the user in it */
	ESC_WITHHELD,
};

struct esc_token_group {
	const char *name;
	enum esc_membership membership;
};

/* Accounts go by name. An id is the list's number and the token's hash. */
struct esc_token_record {
	const char *id, *name, *user, *issuer;
	const char *parent; /* the id of the token that it was made with, or empty */
	int64_t issued, expires;
	struct esc_token_group *groups;
	size_t group_count;
	/* The host that made it, and the user's number there, which tell a new account of the same
	 * name from the user's. The host is empty if that was not recorded. */
	const char *host;
	uid_t uid;
	bool has_no_account; /* the user was only a name, from another host */
};

struct esc_token_list {
	struct esc_metadata_item metadata;
	struct esc_token_record *tokens;
	size_t count;
};

struct esc_token_id {
	char text[16 + 32 + 1];
};

/* Makes a new token's text. */
int esc_token_generate(const char *user, struct esc_arena *arena, struct esc_str *ret,
		       struct esc_err *err);
/* False if the text cannot be a token. */
bool esc_token_identify(struct esc_str text, struct esc_token_id *ret);

/* These read the store itself. The first gives the list that has the id, or would have it. */
int esc_token_list_read(struct esc_service *service, const char *id, struct esc_arena *arena,
			struct esc_token_list *ret, struct esc_err *err);
int esc_token_list_read_by_user(struct esc_service *service, const char *user,
				struct esc_arena *arena, struct esc_token_list *ret,
				struct esc_err *err);
/* Skips the damaged lists, whose tokens cannot log in, and describes the first in `damage`. */
int esc_token_lists_read(struct esc_service *service, struct esc_arena *arena,
			 struct esc_token_list **ret, size_t *ret_count, struct esc_err *damage,
			 struct esc_err *err);
/* Stores the list, leaving out the tokens whose id is NULL. */
void esc_token_list_store(const struct esc_token_list *list, struct esc_transaction *transaction);
/* Takes out the tokens that have ended for good, with a record of each, and returns how many. One
 * that only this host's clock says has expired stays, unless it has the name that is `wanted`,
 * which may be NULL. */
int esc_token_list_prune(struct esc_token_list *list, const char *wanted,
			 struct esc_transaction *transaction, struct esc_err *err);
/* Prunes the list that has the id, in a transaction of its own. */
int esc_token_list_sweep(struct esc_service *service, const char *id, struct esc_err *err);
/* Removes the token at once if this host made it and has lost its account, so that making the
 * account again does not revive it. A failure is reported. */
void esc_token_record_end_if_orphaned(struct esc_service *service,
				      const struct esc_token_record *token);
void esc_token_record_audit(const struct esc_token_record *token, const char *kind,
			    struct esc_transaction *transaction);

/* A token, the one that it was made with, and so on. */
struct esc_token_chain {
	size_t count; /* 0 if any of them has ended */
	const struct esc_token_record *tokens[ESC_TOKEN_GENERATIONS_MAX];
	struct esc_cached *lists[ESC_TOKEN_GENERATIONS_MAX];
};

#define ESC_TOKEN_CHAIN(name) ESC_AUTO(esc_token_chain_done) struct esc_token_chain name = { 0 }

/* Reads through the cache, so call esc_service_sync() first. `now` is a time since 1970. */
int esc_token_chain_find(struct esc_service *service, const char *id, int64_t now,
			 enum esc_blocking blocking, struct esc_token_chain *ret,
			 struct esc_err *err);
void esc_token_chain_done(struct esc_token_chain *chain);
void esc_token_lists_invalidate(struct esc_service *service, const struct esc_changes *changes);

/* Who the token's user is on this host. Returns 1, or 0 if the account has been deleted. */
int esc_token_record_user(const struct esc_service *service, const struct esc_token_record *token,
			  uid_t *ret, struct esc_err *err);
/* Returns 1 if the token is in force, and gives its user. Otherwise 0. */
int esc_token_record_is_in_force(struct esc_service *service, const struct esc_token_record *token,
				 uid_t *ret, struct esc_err *err);
/* What tells this host's user database from another's. Empty if it is not known. */
const char *esc_token_record_this_host(struct esc_arena *arena);
/* Who a token's user, issuer or group is on this host. */
int esc_token_record_account(const struct esc_service *service, enum esc_account_kind kind,
			     const char *text, uint32_t *ret, struct esc_err *err);
