/* The chunks of a save that was interrupted before its last commit. No revision refers to them. */
#pragma once

#include "core/repo/items/layout.h"

/* Adds the removal of an environment's orphaned chunks to a commit that stores its record. A save
 * that is still writing them has read the record earlier, so that commit makes it start again.
 * `stored_count` is how many revisions the store has. After a failure it adds nothing. */
void esc_orphans_remove(struct esc_repo *repo, const struct esc_id *id, uint32_t stored_count,
			struct esc_arena *arena, struct esc_commit *commit);
