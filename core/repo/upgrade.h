/* Upgrading a store from format 1 to format 2, by signing each item as it stands.
 *
 * A directory is upgraded in one commit. A shared store may be larger than any commit, so it takes
 * three steps, and works after each. The first shuts older hosts out, and makes the others sign
 * what they write. The second signs the remaining items. The third makes signatures compulsory.
 *
 * Arguments are borrowed. Only esc_upgrade_if_due() may be called by several threads at once. */
#pragma once

#include "core/repo/items/meta.h"

/* For a store in a directory. Call it once, straight after opening: from then on this process does
 * not hold up an upgrade. */
void esc_upgrade_prepare(struct esc_repository *repository, const char *directory);
/* Upgrades a directory now or, failing that, after the first commit that finds it possible. */
void esc_upgrade_automatically(struct esc_repository *repository);
/* Tries the automatic upgrade, if one is due. Its failure is no reason to stop using the store. */
void esc_upgrade_if_due(struct esc_repo *repo);
/* Returns 1, or 0 if the store had format 2 already. */
int esc_upgrade(struct esc_repository *repository, struct esc_err *err);
/* Moves the state's copy of `meta` to that stage of format 2, without writing it. */
int esc_upgrade_meta(struct esc_key_state *state, enum esc_stage stage, struct esc_err *err);
