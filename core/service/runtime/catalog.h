/* The source's records, through the cache. Catch up first; nothing here checks access. */
#pragma once

#include "core/service/runtime/service.h"

/* The top of the tree, which is not stored. Whoever can open the store and its key owns it. */
struct esc_record esc_catalog_top(const struct esc_service *service);
/* The content is a `struct esc_record`, also for a name that does not exist. */
int esc_catalog_record(struct esc_service *service, const struct esc_name *name,
		       enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err);
/* The content is a `struct esc_names`. */
int esc_catalog_children(struct esc_service *service, const struct esc_name *name,
			 enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err);
