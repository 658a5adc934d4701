/* The part of token_list.h that says whom a token stands for, and whether it has ended. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/model/idmap.h"
#include "core/service/audit/audit.h"
#include "core/service/runtime/accounts.h"
#include "core/service/token/token_list.h"

/* Where hosts share the store, a bare number must not mean an account that has a name here. */
int esc_token_record_account(const struct esc_service *service, enum esc_account_kind kind,
			     const char *text, uint32_t *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	int rc = 0;
	if (service->repo->is_shared && esc_str_to_u32(esc_str_of(text), ret))
		rc = esc_idmap_resolve(
			kind, esc_arena_printf(&arena, "%c%s", ESC_IDMAP_NUMBER, text), ret, err);
	else
		*ret = esc_account_import(kind, esc_str_of(text));
	if (rc == 0 && esc_unmapped_id_is_lost(*ret))
		return esc_fail(err, -ENOMEM, "too many accounts of other hosts are known here");
	return rc == 0 && arena.exhausted ? esc_fail_memory(err) : rc;
}

/* Containers may share a host's name, and each have a file of users bound over its own. Any other
 * such file is replaced at each edit, so its directory stands for it. */
const char *esc_token_record_this_host(struct esc_arena *arena) {
	char host[HOST_NAME_MAX + 1] = "";
	struct statx users;
	bool is_bound = statx(AT_FDCWD, esc_account_file(ESC_USER), 0, STATX_INO, &users) == 0 &&
			users.stx_attributes & STATX_ATTR_MOUNT_ROOT;
	if ((!is_bound && statx(AT_FDCWD, "/etc", 0, STATX_INO, &users) < 0) ||
	    gethostname(host, sizeof(host) - 1) < 0)
		return "";
	return esc_arena_printf(arena, "%" PRIx64 " %ju", esc_str_hash(esc_str_of(host)),
				(uintmax_t)users.stx_ino)
		.ptr;
}

static bool was_made_here(const struct esc_token_record *token) {
	ESC_ARENA(arena);
	return token->host[0] && strcmp(token->host, esc_token_record_this_host(&arena)) == 0;
}

int esc_token_record_user(const struct esc_service *service, const struct esc_token_record *token,
			  uid_t *ret, struct esc_err *err) {
	if (token->has_no_account || token->user[0] == ESC_IDMAP_NUMBER ||
	    esc_str_to_u32(esc_str_of(token->user), ret)) {
		int rc = esc_token_record_account(service, ESC_USER, token->user, ret, err);
		return rc < 0 ? rc : 1;
	}
	int rc = esc_account_recall(ESC_USER, token->user, ret, err);
	return rc > 0 ? *ret == token->uid || !was_made_here(token) : rc;
}

int esc_token_record_is_in_force(struct esc_service *service, const struct esc_token_record *token,
				 uid_t *ret, struct esc_err *err) {
	ESC_TOKEN_CHAIN(chain);
	int rc = esc_token_chain_find(service, token->id, esc_clock_wall(), ESC_BLOCKING, &chain,
				      err);
	return rc != 0 || !chain.count ? rc : esc_token_record_user(service, token, ret, err);
}

static bool is_orphaned(const struct esc_service *service, const struct esc_token_record *token) {
	return was_made_here(token) &&
	       esc_token_record_user(service, token, &(uid_t){ 0 }, &(struct esc_err){ 0 }) == 0;
}

/* Returns 1, 0 or -errno. Another host may merely lack the account, or have a wrong clock. */
static int has_ended_for_good(struct esc_service *service, const struct esc_token_record *token,
			      int64_t trusted_time, struct esc_err *err) {
	ESC_TOKEN_CHAIN(chain);
	int rc = esc_token_chain_find(service, token->id, trusted_time, ESC_BLOCKING, &chain, err);
	if (rc != 0 || !chain.count)
		return rc != 0 ? rc : 1;
	return is_orphaned(service, token);
}

int esc_token_list_prune(struct esc_token_list *list, const char *wanted,
			 struct esc_transaction *transaction, struct esc_err *err) {
	struct esc_service *service = transaction->service;
	int64_t trusted_time = 0;
	int rc = list->count ? esc_trusted_time(service, &trusted_time, err) : 0;
	ESC_BUF(names);
	int count = 0;
	for (size_t i = 0; rc >= 0 && i < list->count; i++) {
		struct esc_token_record *token = &list->tokens[i];
		if (wanted && strcmp(token->name, wanted) == 0) {
			rc = esc_token_record_is_in_force(service, token, &(uid_t){ 0 }, err);
			rc = rc < 0 ? rc : !rc;
		} else {
			rc = has_ended_for_good(service, token, trusted_time, err);
		}
		if (rc <= 0)
			continue;
		esc_buf_printf(&names, "%s%s", count++ ? "," : "", token->name);
		token->id = NULL;
	}
	if (rc >= 0 && count) {
		struct esc_token_record all = {
			.name = esc_buf_to_arena(&names, transaction->arena).ptr,
			.user = list->tokens[0].user
		};
		esc_token_record_audit(&all, "token-expire", transaction);
	}
	return rc < 0 ? rc : count;
}

static int plan_sweep(struct esc_transaction *transaction, void *id, struct esc_err *err) {
	struct esc_token_list list;
	int rc = esc_token_list_read(transaction->service, id, transaction->arena, &list, err);
	if (rc == 0)
		rc = esc_token_list_prune(&list, NULL, transaction, err);
	if (rc > 0)
		esc_token_list_store(&list, transaction);
	return ESC_MIN(rc, 0);
}

int esc_token_list_sweep(struct esc_service *service, const char *id, struct esc_err *err) {
	const struct esc_caller self = { .uid = geteuid(), .gid = getegid(), .pid = getpid() };
	int rc = esc_transact(service, &self, &(struct esc_name){ 0 }, "token-expire", plan_sweep,
			      (void *)id, err);
	return rc < 0 ? esc_fail(err, rc, "tokens that have ended are being kept") : 0;
}

void esc_token_record_end_if_orphaned(struct esc_service *service,
				      const struct esc_token_record *token) {
	struct esc_err err = { 0 };
	if (is_orphaned(service, token) && esc_token_list_sweep(service, token->id, &err) < 0)
		esc_service_report(service, &err);
}
