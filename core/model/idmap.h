/* Maps this host's user and group ids to principal names and back. A principal name means the same
 * on every host: it is the account's name, or `#NUMBER` for an id that has none.
 *
 * A principal with no exact match here gets an unmapped id (see user.h): a name that this host
 * lacks or has only as an alias, or a number to which it has given a name.
 *
 * Answers are cached for the whole process, until a refresh changes them. Any thread may call. */
#pragma once

#include "core/model/user.h"

#define ESC_IDMAP_NUMBER '#'

/* These two fail only if the user database does. The first must not be given root or an unmapped
 * id. */
int esc_idmap_principal(enum esc_account_kind kind, uint32_t id, struct esc_user_name *ret,
			struct esc_err *err);
int esc_idmap_resolve(enum esc_account_kind kind, struct esc_str principal, uint32_t *ret,
		      struct esc_err *err);

/* Repeats the cached lookups if /etc/passwd or /etc/group has changed, or if the last refresh is
 * older than `timeout`. An answer is kept if its lookup fails. */
void esc_idmap_refresh(int64_t timeout);
/* Counts the refreshes that changed an answer. It never waits. */
uint64_t esc_idmap_generation(void);
