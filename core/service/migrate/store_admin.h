/* The right to handle a store as a whole. */
#pragma once

#include "core/service/runtime/service.h"

/* Records that the caller, who must be root or the store's owner, backs it up or has restored it.
 * `kind` names the event, and `file` is its detail. Returns 1, with the cause, for a backup that is
 * allowed but cannot be recorded because the store takes no writes. */
int esc_store_admin_record(struct esc_service *service, const struct esc_caller *caller,
			   const char *kind, const char *file, struct esc_err *err);
