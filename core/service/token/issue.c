/* Making a token, which never gives more than its issuer has. */
#include <inttypes.h>

#include "core/model/user.h"
#include "core/service/runtime/accounts.h"
#include "core/service/token/token.h"

enum {
	GROUPS_MAX = 1024
};

struct issue {
	const struct esc_new_token_args *args;
	uid_t uid;
	struct esc_user_name user;
	struct esc_token_id id;
};

static int check_args(const struct esc_new_token_args *args, struct esc_err *err) {
	if (!args->name)
		return esc_fail(err, -EINVAL, "the token's name is missing");
	if (args->groups && (!args->group_count || args->group_count > GROUPS_MAX))
		return esc_fail(err, -EINVAL, "a token may be given 1 to %d groups", GROUPS_MAX);
	size_t len = strlen(args->name);
	bool is_valid = len <= ESC_TOKEN_NAME_BYTES_MAX && esc_is_alnum(args->name[0]);
	for (size_t i = 0; is_valid && i < len; i++)
		is_valid = esc_is_alnum(args->name[i]) || esc_is_one_of(args->name[i], "._-");
	if (!is_valid)
		return esc_fail(err, -EINVAL,
				"%s cannot name a token: use up to %d letters, digits, dots, "
				"hyphens and underscores, and start with a letter or a digit",
				ESC_QUOTE_TEXT(args->name), ESC_TOKEN_NAME_BYTES_MAX);
	if (args->lifetime < 0 || args->lifetime > ESC_TOKEN_TERM_MAX)
		return esc_fail(err, -EINVAL, "a token lasts %" PRId64 " days at most",
				ESC_TOKEN_TERM_MAX / ESC_TOKEN_DAY);
	return 0;
}

static bool was_vouched(const struct esc_token_record *token, const char *group) {
	for (size_t i = 0; token && i < token->group_count; i++)
		if (strcmp(token->groups[i].name, group) == 0)
			return token->groups[i].membership == ESC_VOUCHED;
	return false;
}

static const char *group_name(gid_t gid, struct esc_arena *arena) {
	return esc_arena_strdup(arena, esc_account_export(ESC_GROUP, gid).text);
}

/* The caller's groups that count for a token of its own, and the groups that the database lists for
 * the token's user. Those of a caller with a token were checked when it logged in. */
static int find_groups(const struct esc_transaction *transaction, uid_t uid,
		       struct esc_gids *ret_own, struct esc_gids *ret_listed, struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_group_query query = { .uid = uid, .freshness = ESC_FRESH };
	for (size_t i = 0; uid == caller->uid && i <= caller->group_count; i++)
		esc_gids_add(&query.expected, i ? caller->groups[i - 1] : caller->gid,
			     transaction->arena);
	int rc = esc_user_groups(&query, transaction->arena, ret_listed, err);
	for (size_t i = 0; rc == 0 && i < query.expected.count; i++)
		if (caller->bearer || !ret_listed->count ||
		    esc_gids_have(*ret_listed, query.expected.items[i]))
			esc_gids_add(ret_own, query.expected.items[i], transaction->arena);
	return rc < 0 ? esc_fail(err, rc, "no token was made") : 0;
}

static int choose_groups(struct esc_transaction *transaction, const struct issue *issue,
			 const struct esc_token_record *parent, struct esc_token_record *token,
			 struct esc_err *err) {
	struct esc_arena *arena = transaction->arena;
	const struct esc_caller *caller = transaction->caller;
	const struct esc_new_token_args *args = issue->args;
	bool is_own = issue->uid == caller->uid;
	struct esc_gids listed = { 0 }, own = { 0 }, chosen = { 0 };
	int rc = find_groups(transaction, issue->uid, &own, &listed, err);
	if (rc != 0)
		return rc;
	for (size_t i = 0; args->groups && i < args->group_count; i++)
		esc_gids_add(&chosen, args->groups[i], arena);
	if (!args->groups)
		chosen = is_own ? own : listed;

	for (size_t i = 0; i < chosen.count; i++) {
		gid_t gid = chosen.items[i];
		const char *name = group_name(gid, arena);
		if (!esc_gids_have(own, gid) && !esc_authz_owns_store(transaction->service, caller))
			return esc_fail(err, -EPERM,
					"permission denied: a token can have only groups of your "
					"own, and %s is not in %s",
					esc_user_phrase(caller->uid).text, ESC_QUOTE_TEXT(name));
		bool is_vouched =
			esc_gids_have(listed, gid) || (is_own && was_vouched(parent, name));
		ESC_APPEND(arena, token->groups, token->group_count,
			   (struct esc_token_group){ name, is_vouched ? ESC_VOUCHED : ESC_GIVEN });
	}
	for (size_t i = 0; is_own && caller->bearer && i < caller->bearer->withheld_count; i++)
		esc_gids_add(&own, caller->bearer->withheld[i], arena);
	for (size_t i = 0; i < own.count; i++)
		if (!esc_gids_have(chosen, own.items[i]))
			ESC_APPEND(arena, token->groups, token->group_count,
				   (struct esc_token_group){ group_name(own.items[i], arena),
							     ESC_WITHHELD });
	return 0;
}

static int check_issuer(const struct esc_transaction *transaction, const struct issue *issue,
			struct esc_token_chain *ret, struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	if (issue->uid != caller->uid && !esc_authz_owns_store(transaction->service, caller))
		return esc_fail(err, -EPERM,
				"permission denied: only root or the store's owner may make a "
				"token for another user");
	if (issue->uid == 0 && caller->uid != 0)
		return esc_fail(err, -EPERM,
				"permission denied: only root may make a token for root");
	if (!caller->bearer)
		return 0;
	int rc = esc_token_chain_find(transaction->service, caller->bearer->id, esc_clock_wall(),
				      ESC_BLOCKING, ret, err);
	if (rc == 0 && !ret->count)
		return esc_fail(err, -EPERM, "permission denied: your token has ended");
	if (rc == 0 && ret->count == ESC_TOKEN_GENERATIONS_MAX)
		return esc_fail(err, -EPERM,
				"permission denied: tokens made with tokens go %d deep at most",
				ESC_TOKEN_GENERATIONS_MAX);
	return rc;
}

static int check_room(const struct esc_token_list *list, const struct esc_token_record *token,
		      struct esc_err *err) {
	size_t count = 0, stored = 0;
	for (size_t i = 0; i < list->count; i++) {
		if (list->tokens[i].id && strcmp(list->tokens[i].name, token->name) == 0)
			return esc_fail(err, -EEXIST, "%s has a token named %s already",
					token->user, token->name);
		count += list->tokens[i].id && list->tokens[i].expires > token->issued;
		stored += list->tokens[i].id != NULL;
	}
	/* Expired ones stay while the clock is in doubt, but the metadata item has only so much
	 * room. */
	if (count < ESC_TOKENS_PER_USER_MAX && stored < (size_t)2 * ESC_TOKENS_PER_USER_MAX)
		return 0;
	return esc_fail(err, -EDQUOT, "%s has %d tokens, which is the limit; remove one",
			token->user, ESC_TOKENS_PER_USER_MAX);
}

static int plan_issue(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct issue *issue = context;
	ESC_TOKEN_CHAIN(chain);
	int rc = check_issuer(transaction, issue, &chain, err);
	if (rc != 0)
		return rc;
	const struct esc_token_record *parent = chain.count ? chain.tokens[0] : NULL;
	struct esc_user_name issuer = esc_account_export(ESC_USER, transaction->caller->uid);
	int64_t now = transaction->stamp.time,
		term = issue->args->lifetime ? issue->args->lifetime : ESC_TOKEN_TERM_DEFAULT;
	struct esc_token_record token = {
		.id = issue->id.text,
		.name = issue->args->name,
		.user = issue->user.text,
		.issuer = issuer.text,
		.parent = parent ? parent->id : "",
		.issued = now,
		.expires = parent ? ESC_MIN(now + term, parent->expires) : now + term,
		.host = esc_token_record_this_host(transaction->arena),
		.uid = issue->uid,
		.has_no_account = esc_unmapped_id_name(issue->uid) != NULL,
	};
	struct esc_token_list list;
	rc = choose_groups(transaction, issue, parent, &token, err);
	if (rc == 0)
		rc = esc_token_list_read(transaction->service, token.id, transaction->arena, &list,
					 err);
	if (rc != 0)
		return rc;
	rc = esc_token_list_prune(&list, token.name, transaction, err);
	if (rc >= 0)
		rc = check_room(&list, &token, err);
	if (rc != 0)
		return rc;
	ESC_APPEND(transaction->arena, list.tokens, list.count, token);
	esc_token_list_store(&list, transaction);
	esc_token_record_audit(&token, transaction->kind, transaction);
	return 0;
}

static int issue_token(struct esc_request *request, const struct esc_new_token_args *args,
		       struct esc_str *ret) {
	uid_t uid = args->uid ? *args->uid : request->caller->uid;
	struct issue issue = { .args = args,
			       .uid = uid,
			       .user = esc_account_export(ESC_USER, uid) };
	int rc = check_args(args, request->err);
	if (rc == 0)
		rc = esc_token_generate(issue.user.text, request->arena, ret, request->err);
	if (rc != 0)
		return rc;
	esc_token_identify(*ret, &issue.id);
	return esc_request_transact(request, &(struct esc_name){ 0 }, "token-create", plan_issue,
				    &issue);
}

static void code_args(struct esc_codec *codec, struct esc_new_token_args *args) {
	esc_code_text(codec, "name", &args->name);
	ESC_CODE_OPTIONAL(codec, "user", args->uid, esc_code_user);
	ESC_CODE_TIME(codec, "lifetime", args->lifetime);
	if (!esc_codec_has(codec, "groups", args->groups))
		return;
	gid_t *groups = (gid_t *)args->groups;
	ESC_CODE_LIST(codec, "groups", groups, args->group_count, esc_code_group);
	/* An empty list would be read as none, which means all of the user's groups. */
	esc_codec_require(codec, groups, "groups", "has too few items");
	ESC_CODEC_SET(codec, args->groups, groups);
}

static void code_result(struct esc_codec *codec, const struct esc_new_token_args *args,
			struct esc_str *result) {
	(void)args;
	esc_code_bytes(codec, "token", result);
	esc_codec_require(codec, result->len, "token", "is missing");
}

ESC_DEFINE_OP(esc_new_token_op, "new-token", ESC_OP_MUTATES, issue_token, code_args, code_result);
