/* Where the values of core/repo/items/layout.h name users and groups. */
#pragma once

#include "core/model/owner.h"
#include "core/repo/items/layout.h"

bool esc_owners_may_be_at(struct esc_str key);
/* Puts each owner in a value into that form. Notes are sealed, and the audit log is signed, so
 * they are left as they are; so is a value that is damaged. */
int esc_owners_convert(struct esc_str key, struct esc_str *value, enum esc_owner_form form,
		       struct esc_arena *arena, struct esc_err *err);

/* Call it once, on a source of core/local, before it is used; it does nothing if the store is not
 * shared. From then on, what is committed has its owners spelled out, and a change to what their
 * names mean on this host is news of everything. */
int esc_repo_share(struct esc_source *source, struct esc_err *err);
