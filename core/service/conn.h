/* All that one user can ask of a store, wherever that is: a service in this process, or another
 * one over a socket or a network. Each operation is the service's function of a like name, for that
 * user. Threads may share a desk. */
#pragma once

#include "core/service/access/access.h"
#include "core/service/access/grant.h"
#include "core/service/env/apply.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/env/referrer.h"
#include "core/service/env/version.h"
#include "core/service/oidc/keys.h"
#include "core/service/rotation/rotate.h"
#include "core/service/rotation/schedule.h"
#include "core/service/token/token.h"

struct esc_conn {
	const struct esc_conn_ops *ops;
	const char *login;
	const char *default_org; /* what a short reference is in */
};

/* -ENOSYS, with no message, if the desk lacks the operation. A service that is away gives
 * ESC_OUTAGE, and one that does not take the token gives -EKEYREJECTED. */
#define ESC_ASK(conn, operation, ...)                                                              \
	((conn)->ops->operation ? (conn)->ops->operation(conn, __VA_ARGS__) : -ENOSYS)

struct esc_conn_ops {
	/* open.h and referrer.h */
	int (*exists)(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err);
	int (*list)(struct esc_conn *conn, struct esc_arena *arena, struct esc_name **ret,
		    size_t *ret_count, struct esc_err *err);
	int (*describe)(struct esc_conn *conn, const struct esc_name *name, enum esc_rights rights,
			struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
	int (*history)(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		       struct esc_record *ret_record, struct esc_history *ret, struct esc_err *err);
	int (*definition)(struct esc_conn *conn, const struct esc_ref *ref, bool decrypt,
			  struct esc_arena *arena, struct esc_stored *ret, struct esc_err *err);
	int (*open)(struct esc_conn *conn, const struct esc_ref *ref,
		    const struct esc_open_options *wish, struct esc_arena *arena,
		    const struct esc_value **ret, struct esc_buf *diagnostics, struct esc_err *err);
	/* The deadline is for a service that is elsewhere. A zeroed one is the desk's own. */
	int (*check)(struct esc_conn *conn, const struct esc_ref *ref, struct esc_deadline deadline,
		     struct esc_arena *arena, const struct esc_value **ret,
		     struct esc_buf *diagnostics, struct esc_err *err);
	int (*referrers)(struct esc_conn *conn, const struct esc_name *name, bool all_revisions,
			 struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err);

	/* save.h, apply.h and env.h */
	int (*create)(struct esc_conn *conn, const struct esc_name *name,
		      const struct esc_definition *definition, struct esc_err *err);
	int (*save)(struct esc_conn *conn, const struct esc_name *name,
		    const struct esc_definition *definition, struct esc_err *err);
	int (*edit)(struct esc_conn *conn, const struct esc_name *name, esc_editor *editor,
		    void *context, struct esc_buf *diagnostics, struct esc_err *err);
	int (*rollback)(struct esc_conn *conn, const struct esc_ref *ref, bool replaces_state,
			struct esc_buf *diagnostics, struct esc_err *err);
	int (*encrypt)(struct esc_conn *conn, const struct esc_name *name, struct esc_str plaintext,
		       struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
	int (*apply)(struct esc_conn *conn, const struct esc_application *application,
		     struct esc_err *err);
	int (*clone)(struct esc_conn *conn, const struct esc_cloning *cloning, struct esc_err *err);
	int (*remove)(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err);
	int (*remove_empty)(struct esc_conn *conn, const struct esc_name *name,
			    struct esc_err *err);
	int (*protect)(struct esc_conn *conn, const struct esc_name *name, bool protect,
		       struct esc_err *err);
	int (*share_history)(struct esc_conn *conn, const struct esc_name *name, bool is_readable,
			     struct esc_err *err);
	int (*flush)(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err);
	int (*label)(struct esc_conn *conn, const struct esc_name *name,
		     const struct esc_label_edit *edit, struct esc_err *err);

	/* version.h */
	int (*tag)(struct esc_conn *conn, const struct esc_ref *ref,
		   const struct esc_version *target, struct esc_err *err);
	int (*untag)(struct esc_conn *conn, const struct esc_ref *ref, struct esc_err *err);
	int (*retract)(struct esc_conn *conn, const struct esc_retracting *retracting,
		       struct esc_err *err);

	/* rotation/ */
	int (*rotate)(struct esc_conn *conn, struct esc_rotating *rotating, struct esc_err *err);
	int (*schedule)(struct esc_conn *conn, const struct esc_name *name, const char *id,
			struct esc_arena *arena, struct esc_schedule *ret, struct esc_err *err);
	int (*change_schedule)(struct esc_conn *conn, struct esc_scheduling *scheduling,
			       struct esc_err *err);

	/* access.h, grant.h and audit.h */
	int (*revise_access)(struct esc_conn *conn, const struct esc_name *name,
			     esc_access_editor *editor, void *context, struct esc_err *err);
	int (*grants)(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		      struct esc_standing_grant **ret, size_t *ret_count, struct esc_err *err);
	int (*revoke_grant)(struct esc_conn *conn, const struct esc_name *name,
			    const struct esc_name *importer, struct esc_err *err);
	int (*take_over_grant)(struct esc_conn *conn, const struct esc_name *name,
			       const struct esc_name *importer, struct esc_err *err);
	int (*read_audit)(struct esc_conn *conn, const struct esc_name *name, int64_t since,
			  esc_event_visitor *visit, void *context, struct esc_err *err);
	int (*verify_audit)(struct esc_conn *conn, uint64_t *ret_count, struct esc_err *err);

	/* oidc/keys.h and token.h */
	int (*oidc_keys)(struct esc_conn *conn, struct esc_arena *arena, struct esc_issuers *ret,
			 struct esc_err *err);
	int (*publish_oidc)(struct esc_conn *conn, esc_oidc_publisher *publisher, void *context,
			    struct esc_err *err);
	int (*rotate_oidc)(struct esc_conn *conn, enum esc_oidc_rotation how, struct esc_err *err);
	int (*new_token)(struct esc_conn *conn, const struct esc_token_options *wish,
			 struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
	int (*tokens)(struct esc_conn *conn, struct esc_arena *arena, struct esc_tokens *ret,
		      struct esc_err *err);
	/* With no uid, one of the caller's. */
	int (*remove_token)(struct esc_conn *conn, const char *name, const uid_t *uid,
			    struct esc_err *err);

	/* The rest is for a mount of a service that is elsewhere. */

	/* As little of an environment's record as the tree needs, as cheaply as it can be had: its
	 * id, times, latest revision and tags, and retractions and `flushed` if they come with
	 * that. One that is missing or closed to the user does not exist, which is no error. */
	int (*outline)(struct esc_conn *conn, const struct esc_name *name,
		       struct esc_deadline deadline, struct esc_arena *arena,
		       struct esc_record *ret, struct esc_err *err);
	/* Waits for news, which names the importers of what changed too. After some seconds with
	 * none it returns the same position. Start from 0. NULL if the service has no feed. */
	int (*wait_changes)(struct esc_conn *conn, uint64_t since, struct esc_deadline deadline,
			    struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err);
	void (*destroy)(struct esc_conn *conn);
};

/* The desk of a service in this process. Both are borrowed. NULL if memory is short. */
struct esc_conn *esc_conn_new(struct esc_service *service, const struct esc_caller *caller);

static inline void esc_conn_free(struct esc_conn *conn) {
	if (conn)
		conn->ops->destroy(conn);
}
