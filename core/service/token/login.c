#include "core/service/token/login.h"

#include "core/service/token/roll.h"

struct holder {
	const struct esc_service *service;
	const struct esc_stub *stub;
};

static int load_caller(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct holder *holder = context;
	const struct esc_stub *stub = holder->stub;
	struct esc_arena *arena = &item->arena;
	uid_t uid = 0;
	int rc = esc_stub_account(holder->service, ESC_USER, stub->user, &uid, err);
	if (rc != 0)
		return rc;
	struct esc_gids listed = esc_listed_groups(uid, arena), held = { 0 }, withheld = { 0 };
	for (size_t i = 0; i < stub->group_count; i++) {
		const struct esc_token_group *group = &stub->groups[i];
		gid_t gid = 0;
		rc = esc_stub_account(holder->service, ESC_GROUP, group->name, &gid, err);
		if (rc != 0)
			return rc;
		bool counts = group->membership == ESC_GIVEN ||
			      (group->membership == ESC_VOUCHED && esc_gids_have(listed, gid));
		esc_gids_add(counts ? &held : &withheld, gid, arena);
	}
	for (size_t i = 0; i < listed.count; i++)
		if (!esc_gids_have(held, listed.items[i]))
			esc_gids_add(&withheld, listed.items[i], arena);
	/* What the user creates needs a group, so with none it gets one that no other has. */
	if (!held.count) {
		gid_t own = 0;
		rc = esc_stub_account(holder->service, ESC_GROUP,
				      esc_arena_printf(arena, "-%s", stub->user).ptr, &own, err);
		if (rc != 0)
			return rc;
		esc_gids_add(&held, own, arena);
	}

	struct esc_bearer *bearer = ESC_NEW(arena, struct esc_bearer, 1);
	struct esc_caller *caller = ESC_NEW(arena, struct esc_caller, 1);
	if (!bearer || !caller || !held.items)
		return esc_fail_memory(err);
	*bearer = (struct esc_bearer){ esc_arena_copy(arena, esc_str_of(stub->id)).ptr,
				       esc_arena_copy(arena, esc_str_of(stub->name)).ptr,
				       withheld.items, withheld.count };
	*caller = (struct esc_caller){ uid, held.items[0], .groups = held.items,
				       .group_count = held.count, .bearer = bearer };
	item->content = caller;
	item->expires = esc_clock_steady() + ESC_ACCOUNTS_TTL;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_token_login(struct esc_service *service, struct esc_str text, enum esc_patience patience,
		    struct esc_cached **ret, struct esc_err *err) {
	struct esc_token_id id;
	if (!esc_token_identify(text, &id))
		return -EKEYREJECTED;
	ESC_LINEAGE(lineage);
	int rc = esc_service_catch_up(service, patience, err);
	if (rc == 0)
		rc = esc_lineage_find(service, id.text, patience, &lineage, err);
	if (rc != 0 || !lineage.count)
		return rc != 0 ? rc : -EKEYREJECTED;
	char name[sizeof("bearer:") + sizeof(id.text)];
	stpcpy(stpcpy(name, "bearer:"), id.text);
	struct esc_fetch fetch = { esc_str_of(name), lineage.rolls[0]->owner, patience, load_caller,
				   &(struct holder){ service, lineage.stubs[0] } };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}
