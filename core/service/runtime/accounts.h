/* Asks the user database where access depends on its answer. A look-up that fails is ESC_OUTAGE,
 * and never "no such user" or "no groups". Results live in the arena. Thread-safe. */
#pragma once

#include "core/model/user.h"
#include "core/service/runtime/service.h"

enum esc_freshness {
	ESC_FRESH,      /* to give access: only an answer of this moment will do */
	ESC_LAST_KNOWN, /* to check access: through an outage, this process's last answer holds */
};

/* Finds an account that had this name earlier. Returns 1, or 0 if it has been deleted. Through an
 * outage the last answer holds. */
int esc_account_recall(enum esc_account_kind kind, const char *name, uint32_t *ret,
		       struct esc_err *err);

struct esc_group_query {
	uid_t uid;
	enum esc_freshness freshness;
	/* The groups that the user is thought to have. getgrouplist() reports no failure, so each
	 * of these that it leaves out is looked up by itself. */
	struct esc_gids expected;
};

/* The groups that the database gives a user, its own first. None if it lacks the user. */
int esc_user_groups(const struct esc_group_query *query, struct esc_arena *arena,
		    struct esc_gids *ret, struct esc_err *err);

/* A process keeps the groups that its user has left. This gives the caller with only those that the
 * database lists now, or with all if it lacks the user. They are all in `groups`. */
int esc_caller_as_listed(const struct esc_caller *caller, struct esc_arena *arena,
			 struct esc_caller *ret, bool *ret_is_known, struct esc_err *err);
/* The maker of a grant, with those of the grant's groups that still count. */
int esc_grant_maker(const struct esc_grant *grant, struct esc_arena *arena, struct esc_caller *ret,
		    struct esc_err *err);
