/* Records and their tags, as they are stored. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_record(struct esc_source *source, const struct esc_name *name, struct esc_arena *arena,
		    struct esc_record *ret, struct esc_err *err);
int esc_repo_children(struct esc_source *source, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
/* Fills in all but the name, the version and the tags. -EBADMSG, with no message, if it is damaged.
 */
int esc_record_decode(struct esc_str value, struct esc_arena *arena, struct esc_record *record,
		      struct esc_err *err);
/* The id that a record has, even one that is damaged elsewhere. */
bool esc_record_guess_id(struct esc_str value, struct esc_id *ret);
/* -ENOTSUP if writing it would lose what a newer escfs has stored, or store what an older one,
 * which may share the store, would lose. */
int esc_record_check_writable(const struct esc_repo *repo, const struct esc_record *record,
			      struct esc_err *err);
struct esc_str esc_record_encode(struct esc_arena *arena, const struct esc_record *record);
