/* The operation `orgs` of access.h. */
#include "core/service/access/access.h"

#include "core/service/runtime/catalog.h"

static int list_orgs(struct esc_request *request, const struct esc_none *args,
		     struct esc_names *ret) {
	(void)args;
	struct esc_service *service = request->service;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	ESC_HELD(list);
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_catalog_children(service, &(struct esc_name){ 0 }, ESC_BLOCKING, &list,
					  err);
	if (rc != 0)
		return rc;
	const struct esc_names *all = list->content;
	for (size_t i = 0; i < all->count; i++) {
		ESC_HELD(held);
		struct esc_name name = { 0 };
		rc = esc_name_append(&name, all->items[i], err);
		if (rc == 0)
			rc = esc_catalog_record(service, &name, ESC_BLOCKING, &held, err);
		if (rc != 0)
			return rc;
		const struct esc_record *org = held->content;
		if (org->exists &&
		    esc_policy_allows(&org->policy, request->caller, ESC_READ | ESC_SEARCH))
			ESC_APPEND(arena, ret->items, ret->count,
				   esc_arena_copy(arena, all->items[i]));
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

ESC_DEFINE_LOCAL_OP(esc_orgs_op, "orgs", 0, list_orgs);
