/* The users and groups that stored values name. A local store keeps them as numbers; a shared store
 * and a backup keep them as names. Results live in the arena, and any thread may convert. */
#pragma once

#include "core/model/owner.h"
#include "core/repo/items/layout.h"

bool esc_owners_may_be_at(struct esc_str key);
/* Converts each owner in a value to that form. Sealed metadata, the signed audit log and damaged
 * values are left as they are. */
int esc_owners_convert(struct esc_str key, struct esc_str *value, enum esc_owner_form form,
		       struct esc_arena *arena, struct esc_err *err);

/* Makes a shared store keep its owners by name; it does nothing to any other store. Call it once,
 * before the repository is used. From then on, a change to what a name means on this host shows in
 * the change feed as a change to everything. */
int esc_repo_store_owners_by_name(struct esc_repository *repository, struct esc_err *err);
