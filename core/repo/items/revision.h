/* Definitions, sealed whole and cut into chunks that never change. Sealing the whole also covers a
 * secret that was pasted into a comment, or never marked. */
#pragma once

#include "core/repo/items/layout.h"

/* What takes the place of a revision that a repair has set aside, so that the history is whole. */
struct esc_str esc_revision_lost(struct esc_arena *arena, uint32_t number,
				 struct esc_author_stamp mark);
/* -EBADMSG, with no message, unless the item is that revision and its definition opens, or it is
 * known to be lost. */
int esc_revision_verify(struct esc_repo *repo, const struct esc_record *record,
			const struct esc_key *data_key, uint32_t number,
			const struct esc_item *item, struct esc_err *err);
int esc_repo_definition(struct esc_source *source, const struct esc_record *record,
			uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
			struct esc_err *err);
int esc_repo_history(struct esc_source *source, const struct esc_record *record, uint32_t first,
		     struct esc_arena *arena, struct esc_history *ret, struct esc_err *err);
bool esc_repo_is_damaged(struct esc_source *source, const struct esc_record *record,
			 uint32_t revision);

/* Adds the revision to `commit` and its chunks to `chunks`. Nothing is stored. */
int esc_revision_prepare(struct esc_repo *repo, const struct esc_action *action,
			 struct esc_arena *arena, struct esc_commit *commit,
			 struct esc_commit *chunks, struct esc_err *err);
