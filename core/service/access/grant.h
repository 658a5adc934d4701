/* Grants: what lets an environment import one that its readers may not open. */
#pragma once

#include "core/service/txn/op.h"

struct esc_grant_status {
	struct esc_grant grant;
	bool is_void; /* its maker owns the importer, and can no longer open the import */
};

struct esc_grant_list {
	struct esc_grant_status *items;
	size_t count;
};

/* The grants on an environment, by importer. For its admin. */
ESC_DECLARE_OP(esc_grants_op, struct esc_name, struct esc_grant_list);

struct esc_grant_args {
	struct esc_name name, importer;
};

/* These are for its admin too. -ENOENT if the importer has no grant. */
ESC_DECLARE_OP(esc_revoke_grant_op, struct esc_grant_args, struct esc_none);
/* Makes the caller the grant's maker. A grant that is missing is made, if a revision needs it. */
ESC_DECLARE_OP(esc_take_over_grant_op, struct esc_grant_args, struct esc_none);

/* The rest is for core/service. */

struct esc_importer {
	struct esc_id id;
	uid_t owner;
	struct esc_name name;
};

struct esc_transaction;

/* -EACCES unless a grant is in force. The cached items of `dependent` are invalidated when the
 * answer changes. A change to the user database cannot do that, so `rests_on_groups` is set if the
 * answer depends on it. */
int esc_grant_check(struct esc_service *service, const struct esc_record *imported,
		    const struct esc_importer *importer, struct esc_str dependent,
		    bool *rests_on_groups, struct esc_err *err);
/* 1 if the user, with the groups that the user database lists, cannot open the environment; 0 if
 * the user can; or -errno. */
int esc_grant_shuts_out(struct esc_service *service, const struct esc_record *imported, uid_t uid,
			struct esc_err *err);
/* Adds a grant in the caller's name. The caller has been seen to have open on the import; -EACCES
 * if that was only by a group which the user database no longer lists. */
int esc_grant_add(struct esc_transaction *transaction, const struct esc_record *imported,
		  const struct esc_record *importer, struct esc_err *err);
/* Gives a reference to the record of a grant's importer, or NULL if the importer was deleted. */
int esc_grant_importer(struct esc_service *service, const struct esc_grant *grant,
		       struct esc_cached **ret, struct esc_err *err);
