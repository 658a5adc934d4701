/* Lets a listing go on past damaged items of the store, and report the first at its end. These
 * functions keep no state. */
#pragma once

#include "core/base/arena.h"
#include "core/model/record.h"

/* The reason of the retraction that stands for a revision which a repair has set aside. */
#define ESC_SET_ASIDE "it was damaged, and has been set aside"

/* If `rc` is for damage, moves the first such message to `damage`, and returns 0. Otherwise `rc`.
 */
int esc_damage_defer(int rc, struct esc_err *damage, struct esc_err *err);
/* ESC_INCOMPLETE in place of 0, if damage has been deferred. */
int esc_damage_outcome(int rc, const struct esc_err *damage, struct esc_err *err);

/* Gives this copy of a record a retraction for each earlier revision that has been set aside. */
void esc_retract_lost(struct esc_record *record, struct esc_history history,
		      struct esc_arena *arena);
