/* Each environment's own key, which the master key wraps. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_draft(struct esc_source *source, struct esc_record *record, struct esc_arena *arena,
		   struct esc_err *err);
int esc_repo_cipher(struct esc_source *source, const struct esc_record *record,
		    struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err);
int esc_data_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		 struct esc_err *err);
/* The same from the text of an environment's id. -EBADMSG, with no message, if it is damaged. */
int esc_data_key_unwrap(struct esc_repo *repo, struct esc_str id, struct esc_str wrapped,
			struct esc_key *ret, struct esc_err *err);
