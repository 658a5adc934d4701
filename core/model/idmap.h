/* Users and groups in a spelling that means the same on every host: the name, or `#NUMBER` for an
 * id that has none. What this host has no exact match for is a stranger here: a name that it lacks
 * or has only as an alias, and a number to which it has given a name.
 * The user database's answers are kept for the whole process, until a refresh finds them changed.
 */
#pragma once

#include "core/model/user.h"

#define ESC_IDMAP_NUMBER '#'

/* These two fail only if the user database does. Spelling is not for root, nor for a stranger. */
int esc_idmap_spell(enum esc_account_kind kind, uint32_t id, struct esc_user_name *ret,
		    struct esc_err *err);
int esc_idmap_resolve(enum esc_account_kind kind, struct esc_str spelling, uint32_t *ret,
		      struct esc_err *err);

/* Asks again if /etc/passwd or /etc/group has changed, or if the last time was longer ago than
 * `patience`. An answer is kept through a failure. */
void esc_idmap_refresh(int64_t timeout);
/* Counts the refreshes that changed an answer. It never waits. */
uint64_t esc_idmap_generation(void);
