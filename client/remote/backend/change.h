/* The changes that the tree can make, where a service elsewhere keeps the environments. This host's
 * policy is applied first, and its log has them too. They are as in save.h, version.h and env.h. */
#pragma once

#include "core/service/env/save.h"

int esc_upstream_save(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_definition *definition,
		      struct esc_err *err);
int esc_upstream_tag(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, const struct esc_version *target,
		     struct esc_err *err);
int esc_upstream_untag(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_ref *ref, struct esc_err *err);
/* An org or a project is made on this host alone, until there is an environment in it. */
int esc_upstream_create(struct esc_service *service, const struct esc_caller *caller,
			const struct esc_name *name, const struct esc_definition *definition,
			struct esc_err *err);
/* For an environment that the service made for a worker which then died. It becomes the caller's,
 * unless it has got content or a policy since. */
int esc_upstream_finish_create(struct esc_service *service, const struct esc_caller *caller,
			       const struct esc_name *name, struct esc_err *err);
int esc_upstream_delete_empty(struct esc_service *service, const struct esc_caller *caller,
			      const struct esc_name *name, struct esc_err *err);
