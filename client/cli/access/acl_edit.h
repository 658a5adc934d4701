/* Changes to ACLs and modes, in the syntax of setfacl and chmod and with their effects. */
#pragma once

#include "core/base/arena.h"
#include "core/service/access/access.h"

/* Starts as `{ arena }`. Add steps in the order that they are to be taken. */
struct esc_acl_edit {
	struct esc_arena *arena;
	bool all_default; /* as if each entry that is added started with `d:` */
	bool keep_mask;
	struct esc_acl_step *steps;
	size_t count;
};

/* `-m SPEC`, or `-x SPEC` if `removing`. */
int esc_acl_edit_entries(struct esc_acl_edit *edit, const char *spec, bool removing,
			 struct esc_err *err);
/* `-b`, which includes `-k`. */
void esc_acl_edit_strip(struct esc_acl_edit *edit);
/* `-k`. */
void esc_acl_edit_drop_defaults(struct esc_acl_edit *edit);

struct esc_acls {
	struct esc_policy access, defaults;
	bool has_defaults;
};

/* On failure the ACLs are left half changed. */
int esc_acl_edit_apply(const struct esc_acl_edit *edit, struct esc_acls *acls, struct esc_err *err);

/* Applies a mode such as `750` or `g+rx,o=`. Whether the text is valid does not depend on `mode`.
 */
int esc_mode_apply(const char *text, mode_t *mode, struct esc_err *err);
