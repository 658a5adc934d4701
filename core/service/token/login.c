/* Who a token stands for. */
#include "core/service/token/token.h"

#include <unistd.h>

#include "core/service/runtime/accounts.h"

struct holder {
	const struct esc_service *service;
	const struct esc_token_chain *chain;
};

/* Only the store's owner can give a token a group on purpose. Anyone else's came from a process,
 * which keeps the groups that its user has left. */
static bool is_from_owner(const struct esc_token_chain *chain, uid_t uid) {
	for (size_t i = 0; i < chain->count; i++)
		if (strcmp(chain->tokens[i]->issuer, chain->tokens[i]->user) != 0)
			return true;
	return uid == 0 || uid == geteuid();
}

static int find_groups(const struct holder *holder, struct esc_arena *arena, struct esc_gids *ret,
		       struct esc_err *err) {
	const struct esc_token_record *token = holder->chain->tokens[0];
	for (size_t i = 0; i < token->group_count; i++) {
		const char *name = token->groups[i].name;
		gid_t gid = 0;
		int rc = esc_str_to_u32(esc_str_of(name), &gid)
				 ? 0
				 : esc_account_recall(ESC_GROUP, name, &gid, err);
		if (rc == 0)
			rc = esc_token_record_account(holder->service, ESC_GROUP, name, &gid, err);
		if (rc < 0)
			return rc;
		ESC_APPEND(arena, ret->items, ret->count, gid);
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static int load_caller(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct holder *holder = context;
	const struct esc_token_record *token = holder->chain->tokens[0];
	struct esc_arena *arena = &item->arena;
	struct esc_group_query query = { .freshness = ESC_LAST_KNOWN };
	struct esc_gids listed = { 0 }, held = { 0 }, withheld = { 0 };
	int rc = esc_token_record_user(holder->service, token, &query.uid, err);
	if (rc <= 0)
		return rc < 0 ? rc : -EKEYREJECTED;
	uid_t uid = query.uid;
	rc = find_groups(holder, arena, &query.expected, err);
	if (rc == 0)
		rc = esc_user_groups(&query, arena, &listed, err);
	if (rc != 0)
		return rc;
	bool given_count = !listed.count || is_from_owner(holder->chain, uid);
	for (size_t i = 0; i < query.expected.count; i++) {
		enum esc_membership membership = token->groups[i].membership;
		gid_t gid = query.expected.items[i];
		bool counts = (membership == ESC_GIVEN && given_count) ||
			      (membership != ESC_WITHHELD && esc_gids_have(listed, gid));
		esc_gids_add(counts ? &held : &withheld, gid, arena);
	}
	for (size_t i = 0; i < listed.count; i++)
		if (!esc_gids_have(held, listed.items[i]))
			esc_gids_add(&withheld, listed.items[i], arena);
	/* What the user creates needs a group, so with none it gets one that no other has. */
	if (!held.count) {
		gid_t own = 0;
		rc = esc_token_record_account(holder->service, ESC_GROUP,
					      esc_arena_printf(arena, "-%s", token->user).ptr, &own,
					      err);
		if (rc != 0)
			return rc;
		esc_gids_add(&held, own, arena);
	}

	struct esc_bearer *bearer = ESC_NEW(arena, struct esc_bearer, 1);
	struct esc_caller *caller = item->content;
	if (!bearer || !held.items)
		return esc_fail_memory(err);
	*bearer = (struct esc_bearer){ .id = esc_arena_strdup(arena, token->id),
				       .name = esc_arena_strdup(arena, token->name),
				       .withheld = withheld.items,
				       .withheld_count = withheld.count };
	*caller = (struct esc_caller){ .uid = uid,
				       .gid = held.items[0],
				       .groups = held.items,
				       .group_count = held.count,
				       .bearer = bearer };
	item->expires = esc_clock_monotonic() + ESC_ACCOUNTS_TTL;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_token_login(struct esc_service *service, struct esc_str text, enum esc_blocking blocking,
		    struct esc_cached **ret, struct esc_err *err) {
	struct esc_token_id id;
	if (!esc_token_identify(text, &id))
		return -EKEYREJECTED;
	ESC_TOKEN_CHAIN(chain);
	int rc = esc_service_sync(service, blocking, err);
	if (rc == 0)
		rc = esc_token_chain_find(service, id.text, esc_clock_wall(), blocking, &chain,
					  err);
	if (rc != 0 || !chain.count)
		return rc != 0 ? rc : -EKEYREJECTED;
	char name[sizeof("bearer:") + sizeof(id.text)];
	stpcpy(stpcpy(name, "bearer:"), id.text);
	struct esc_fetch fetch = { .key = esc_str_of(name),
				   .owner = chain.lists[0]->owner,
				   .blocking = blocking,
				   .content_size = sizeof(struct esc_caller),
				   .load = load_caller,
				   .context = &(struct holder){ service, &chain } };
	rc = esc_cache_get(&service->cache, &fetch, ret, err);
	if (rc == -EKEYREJECTED && blocking == ESC_BLOCKING)
		esc_token_record_end_if_orphaned(service, chain.tokens[0]);
	return rc;
}
