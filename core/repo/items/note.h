/* Notes, as they are stored. Each is sealed for its own key, so none opens in another's place. */
#pragma once

#include "core/repo/items/layout.h"

/* What seals the notes of an environment or, with no record, of the store. */
int esc_note_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		 struct esc_err *err);
int esc_repo_note(struct esc_source *source, const struct esc_record *record, struct esc_str name,
		  struct esc_arena *arena, struct esc_note *ret, struct esc_err *err);
int esc_repo_notes(struct esc_source *source, const struct esc_record *record,
		   struct esc_str prefix, struct esc_arena *arena, struct esc_notes *ret,
		   struct esc_err *err);

/* Adds the putting or removal of a note to `commit`. Nothing is stored. */
int esc_note_prepare(struct esc_repo *repo, const struct esc_action *action,
		     struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);
