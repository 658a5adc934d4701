/* The state of a remote backend, for the files of this folder. Threads may share it. */
#pragma once

#include "client/remote/backend/watch_threads.h"

struct esc_remote {
	struct esc_backend backend;
	struct esc_conn *conn;
	struct esc_catalog_cache catalog;
	struct esc_change_queue queue;
	struct esc_watch_threads watch;
	_Atomic uint64_t repo_position; /* in the changes of this host's repository */
	int64_t started;
};

static inline struct esc_remote *esc_remote_of(const struct esc_service *service) {
	return (struct esc_remote *)service->backend;
}

/* Drops what is cached of a name that has changed at the server, and of its project and org. */
void esc_remote_invalidate(struct esc_service *service, const struct esc_name *name);
/* The backend's `definition`, but a refusal is never turned into -ESTALE. */
int esc_remote_definition(const struct esc_revision *revision, bool decrypt,
			  struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
/* A server is asked by name, but this host's policy belongs to one environment. If the name has
 * passed to another environment or to none, this invalidates it and returns -ENOENT. */
int esc_remote_confirm(struct esc_service *service, const struct esc_name *name,
		       const struct esc_id *id, struct esc_deadline deadline, struct esc_err *err);
/* Call it when the server refuses a revision. That may have stopped being the latest or tagged, so
 * that a token with `rx` may no longer read it. If so, this invalidates the environment and returns
 * -ESTALE. Otherwise 0. */
int esc_remote_check_superseded(const struct esc_revision *revision, struct esc_err *err);

/* values.c: the backend's `snapshot`. It holds errors if a grant of this host is void. */
int esc_remote_snapshot(const struct esc_revision *revision, struct esc_cached *item,
			struct esc_err *err);

/* grants.c */

/* Records a grant in the caller's name on each of these environments, given by their full names. */
int esc_remote_grant(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *importer, struct esc_names imported,
		     struct esc_err *err);
/* -EACCES if the revision imports, at any depth, through a grant that is void. The revision's
 * cached items are invalidated when the answer changes. A change to the user database cannot do
 * that, so the flag says whether the answer depends on it. */
int esc_remote_check_grants(const struct esc_revision *revision, bool *depends_on_groups,
			    struct esc_err *err);

/* calls.c */

/* -EPERM if a user other than the token's holder adds or changes a call that would borrow the
 * token's authority. */
int esc_remote_permit_calls(struct esc_service *service, const struct esc_caller *caller,
			    const struct esc_record *record, struct esc_str stored,
			    const struct esc_document *document, struct esc_err *err);

/* change.c */

/* The backend's `change`. */
int esc_remote_change(const struct esc_op *op, const void *args, void *result,
		      struct esc_request request);
/* For an environment that the server made for a worker which then died. It becomes the caller's,
 * unless it has got content or a policy since. */
int esc_remote_finish_create(struct esc_service *service, const struct esc_caller *caller,
			     const struct esc_name *name, struct esc_err *err);
