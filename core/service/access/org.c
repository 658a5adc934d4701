#include "core/service/access/org.h"

#include "core/service/runtime/catalog.h"

int esc_org_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	ESC_HELD(list);
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_catalog_children(service, &(struct esc_name){ 0 }, ESC_BLOCKING, &list,
					  err);
	if (rc != 0)
		return rc;
	const struct esc_names *all = list->content;
	struct esc_names orgs = { 0 };
	for (size_t i = 0; i < all->count; i++) {
		ESC_HELD(held);
		struct esc_name name = { 0 };
		rc = esc_name_append(&name, all->items[i], err);
		if (rc == 0)
			rc = esc_catalog_record(service, &name, ESC_BLOCKING, &held, err);
		if (rc != 0)
			return rc;
		const struct esc_record *org = held->content;
		if (org->exists && esc_policy_allows(&org->policy, caller, ESC_READ | ESC_SEARCH))
			ESC_APPEND(arena, orgs.items, orgs.count,
				   esc_arena_copy(arena, all->items[i]));
	}
	*ret = orgs;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
