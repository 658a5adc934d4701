/* Moving a store from format 1 to format 2, which signs each item as it stands.
 *
 * A directory moves in one commit. A shared store may be larger than any commit, so it takes three
 * steps, after each of which it works and can be upgraded again. The first shuts older hosts out,
 * and has the others sign what they write. The second signs the remaining items. The third makes
 * signatures compulsory. */
#pragma once

#include "core/repo/items/meta.h"

/* For a store in a directory. Call it once, straight after opening: from then on this process does
 * not hold up an upgrade. */
void esc_upgrade_prepare(struct esc_source *source, const char *directory);
/* Has a directory upgraded now, or after the first commit that finds it possible. */
void esc_upgrade_automatically(struct esc_source *source);
/* Tries the automatic upgrade, if one is due. Its failure is no reason to stop using the store. */
void esc_upgrade_if_due(struct esc_repo *repo);
/* Returns 1, or 0 if the store had format 2 already. */
int esc_upgrade(struct esc_source *source, struct esc_err *err);
/* Changes the keying's `meta`, but does not write it, to that stage of format 2. */
int esc_upgrade_meta(struct esc_key_state *keying, enum esc_stage stage, struct esc_err *err);
