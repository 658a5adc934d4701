/* Making, saving, tagging and deleting environments. Each is durable on return. */
#pragma once

#include "core/service/service.h"

struct esc_definition {
	struct esc_str label; /* what diagnostics call it */
	struct esc_str text;
	struct esc_buf *diagnostics; /* takes errors and warnings */
};

/* Makes the org and the project too, if need be. Revision 1 is empty; a definition, if there is
 * one, is revision 2. With a bad definition, nothing is made. */
int esc_env_create(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, const struct esc_definition *definition,
		   struct esc_err *err);
int esc_env_save(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const struct esc_definition *definition,
		 struct esc_err *err);
/* Points the reference's tag at the target, and makes it if need be. */
int esc_env_tag(struct esc_service *service, const struct esc_caller *caller,
		const struct esc_ref *ref, const struct esc_version *target, struct esc_err *err);
/* With its revisions, tags and grants. Its audit log stays. */
int esc_env_delete(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, struct esc_err *err);
