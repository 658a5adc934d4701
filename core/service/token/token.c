/* Listing and removing tokens. */
#include "core/service/token/token.h"

#include <stdlib.h>

static const struct esc_name top;

static int describe(const struct esc_service *service, const struct esc_token_record *token_record,
		    struct esc_arena *arena, struct esc_token *token, struct esc_err *err) {
	int rc = esc_token_record_account(service, ESC_USER, token_record->issuer,
					  &token->issued.uid, err);
	for (size_t i = 0; rc == 0 && i < token_record->group_count; i++) {
		if (token_record->groups[i].membership == ESC_WITHHELD)
			continue;
		gid_t gid = 0;
		rc = esc_token_record_account(service, ESC_GROUP, token_record->groups[i].name,
					      &gid, err);
		ESC_APPEND(arena, token->groups, token->group_count, gid);
	}
	return rc;
}

/* Adds it if it is in force. With a uid, only if it is that user's. */
static int add_token(struct esc_service *service, const struct esc_token_record *token_record,
		     const uid_t *uid, struct esc_arena *arena, struct esc_tokens *tokens,
		     struct esc_err *err) {
	struct esc_token token = { .name = token_record->name,
				   .issued.time = token_record->issued,
				   .expires = token_record->expires };
	int rc = esc_token_record_is_in_force(service, token_record, &token.uid, err);
	if (rc == 0)
		esc_token_record_end_if_orphaned(service, token_record);
	if (rc <= 0 || (uid && token.uid != *uid))
		return ESC_MIN(rc, 0);
	rc = describe(service, token_record, arena, &token, err);
	ESC_APPEND(arena, tokens->items, tokens->count, token);
	return rc;
}

static int by_user_and_name(const void *first, const void *second) {
	const struct esc_token *a = first, *b = second;
	if (a->uid != b->uid)
		return a->uid < b->uid ? -1 : 1;
	return strcmp(a->name, b->name);
}

static int list_tokens(struct esc_request *request, const struct esc_none *args,
		       struct esc_tokens *ret) {
	(void)args;
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc != 0)
		return rc;
	struct esc_token_list *lists = NULL;
	size_t count = 0;
	struct esc_err damage = { 0 };
	rc = esc_token_lists_read(service, arena, &lists, &count, &damage, err);
	const uid_t *only = esc_authz_owns_store(service, caller) ? NULL : &caller->uid;
	if (only && damage.msg[0]) { /* another user's damage takes nothing from this list */
		esc_err_clear(&damage);
		(void)esc_token_list_read_by_user(service, esc_account_export(ESC_USER, *only).text,
						  arena, &(struct esc_token_list){ 0 }, &damage);
	}
	for (size_t r = 0; r < count; r++)
		for (size_t i = 0; rc == 0 && i < lists[r].count; i++)
			rc = esc_damage_defer(
				add_token(service, &lists[r].tokens[i], only, arena, ret, err),
				&damage, err);
	if (rc != 0 || arena->exhausted)
		return rc != 0 ? rc : esc_fail_memory(err);
	if (ret->count)
		qsort(ret->items, ret->count, sizeof(*ret->items), by_user_and_name);
	return esc_damage_outcome(0, &damage, err);
}

static void code_token(struct esc_codec *outer, const char *key, struct esc_token *token) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "name", &token->name);
	esc_code_user(&codec, "user", &token->uid);
	ESC_CODE_LIST(&codec, "groups", token->groups, token->group_count, esc_code_group);
	esc_codec_require(&codec, token->name, "name", "is missing");
	esc_code_author_stamp(&codec, "issued", &token->issued);
	ESC_CODE_TIME(&codec, "expires", token->expires);
}

static void code_tokens(struct esc_codec *codec, const struct esc_none *args,
			struct esc_tokens *result) {
	(void)args;
	ESC_CODE_LIST(codec, "tokens", result->items, result->count, code_token);
}

ESC_DEFINE_OP(esc_tokens_op, "tokens", ESC_OP_IDEMPOTENT | ESC_OP_LISTS, list_tokens,
	      esc_code_no_args, code_tokens);

struct removal {
	const char *name;
	uid_t uid;
};

/* Returns 1, 0 or -errno. The store's owner can mean another host's user by its number. */
static int is_meant(const struct esc_transaction *transaction, const struct removal *removal,
		    const struct esc_token_record *token_record, struct esc_err *err) {
	uid_t uid = 0;
	if (strcmp(token_record->name, removal->name) != 0)
		return 0;
	if (removal->uid != transaction->caller->uid &&
	    esc_str_to_u32(esc_str_of(token_record->user), &uid) && uid == removal->uid)
		return 1;
	int rc = esc_token_record_account(transaction->service, ESC_USER, token_record->user, &uid,
					  err);
	return rc < 0 ? rc : uid == removal->uid;
}

/* Searches every list, since a renamed user has one under each of its names. */
static int plan_removal(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct removal *removal = context;
	if (removal->uid != transaction->caller->uid &&
	    !esc_authz_owns_store(transaction->service, transaction->caller))
		return esc_fail(err, -EPERM,
				"permission denied: only root or the store's owner may remove "
				"another user's token");
	struct esc_token_list *lists = NULL;
	size_t count = 0;
	struct esc_err damage = { 0 };
	int rc = esc_token_lists_read(transaction->service, transaction->arena, &lists, &count,
				      &damage, err);
	for (size_t r = 0; r < count; r++)
		for (size_t i = 0; i < lists[r].count; i++) {
			struct esc_token_record *token_record = &lists[r].tokens[i];
			int meant = is_meant(transaction, removal, token_record, err);
			if (meant < 0)
				return meant;
			if (!meant)
				continue;
			token_record->id = NULL;
			esc_token_list_store(&lists[r], transaction);
			esc_token_record_audit(token_record, transaction->kind, transaction);
		}
	if (rc != 0 || transaction->change.count)
		return rc;
	if (damage.msg[0])
		return esc_fail(err, -EIO, "no sound token has that name: %s", damage.msg);
	return esc_fail(err, -ENOENT, "%s has no token named %s", esc_user_name(removal->uid).text,
			ESC_QUOTE_TEXT(removal->name));
}

static int remove_token(struct esc_request *request, const struct esc_remove_token_args *args) {
	if (!args->name)
		return esc_fail(request->err, -EINVAL, "the token's name is missing");
	const struct removal removal = { args->name,
					 args->uid ? *args->uid : request->caller->uid };
	return esc_request_transact(request, &top, "token-delete", plan_removal, &removal);
}

static void code_removal(struct esc_codec *codec, struct esc_remove_token_args *args) {
	esc_code_text(codec, "name", &args->name);
	ESC_CODE_OPTIONAL(codec, "user", args->uid, esc_code_user);
}

ESC_DEFINE_CHANGE(esc_remove_token_op, "remove-token", 0, remove_token, code_removal);

int esc_tokens_sweep(struct esc_service *service, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_token_list *lists = NULL;
	size_t count = 0;
	int rc = esc_token_lists_read(service, &arena, &lists, &count, &(struct esc_err){ 0 }, err);
	if (rc < 0)
		return esc_fail(err, rc, "tokens that have ended are being kept");
	for (size_t i = 0; rc == 0 && i < count; i++)
		if (lists[i].count)
			rc = esc_token_list_sweep(service, lists[i].tokens[0].id, err);
	return rc;
}
