/* The grants of this host's users, on a mount of a service. The service knows only the mount's
 * token, so it cannot end an import when the user who added it loses access here. */
#pragma once

#include "core/service/eval/snapshot.h"

/* Records a grant in the caller's name on each of these environments, given by their full names. */
int esc_upstream_grant(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_name *importer, struct esc_names imported,
		       struct esc_err *err);
/* -EACCES if the revision imports, at any depth, through a grant that is void. What the cache has
 * of the revision is outdated with the answer, except by a change to the user database, which sets
 * the flag instead. */
int esc_upstream_check_grants(const struct esc_revision *revision, bool *rests_on_groups,
			      struct esc_err *err);
