/* The access checks that operations make of their callers. They read through the cache, so call
 * esc_service_sync() first. The functions are thread-safe. */
#pragma once

#include "core/service/runtime/catalog.h"

static inline enum esc_blocking esc_blocking_of(const struct esc_caller *caller) {
	return caller->is_nonblocking ? ESC_NONBLOCKING : ESC_BLOCKING;
}

/* Finds a record as a path would be walked: the caller must be able to search all that is above
 * it. The record itself need not exist. */
int esc_authz_reach(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_cached **ret, struct esc_err *err);
/* The record exists, and gives the caller these rights. */
int esc_authz_rights(const struct esc_record *record, const struct esc_caller *caller,
		     enum esc_rights rights, struct esc_err *err);

/* True if a revision is neither the latest nor tagged. It may hold secrets that were replaced
 * before a reader had access, and follows imports that have since been removed. */
bool esc_revision_is_past(const struct esc_record *record, uint32_t revision);
/* True for such a revision, unless the environment has the setting history-readable. */
bool esc_revision_takes_rwx(const struct esc_record *record, uint32_t revision);
/* For a caller who may read the latest revision: it may read this one too. */
int esc_authz_revision(const struct esc_record *record, const struct esc_caller *caller,
		       uint32_t revision, struct esc_err *err);
/* The same after esc_record_readable(). */
int esc_authz_version(const struct esc_record *record, const struct esc_caller *caller,
		      const struct esc_version *version, uint32_t *ret, struct esc_err *err);

int esc_authz_admin(const struct esc_record *record, const struct esc_caller *caller,
		    struct esc_err *err);
/* Whether the caller is root or the store's owner, as a boolean and as an error. */
bool esc_authz_owns_store(const struct esc_service *service, const struct esc_caller *caller);
int esc_authz_store(const struct esc_service *service, const struct esc_caller *caller,
		    struct esc_err *err);
/* Syncs, then finds a record on which the caller has these rights, which may be none. */
int esc_authz_find(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, enum esc_rights rights, struct esc_cached **ret,
		   struct esc_err *err);
