/* A rotator's `previous` output reads as null until it has one, and so does any path below it. A
 * definition can then refer to both credentials before the first rotation. */
#pragma once

#include "core/lang/value/path.h"
#include "core/lang/value/value.h"

/* Sets ESC_LACKS_PREVIOUS on a rotator's output if it has no `previous`. No member is added. */
const struct esc_value *esc_mark_previous(struct esc_arena *arena, const struct esc_value *opened);
/* Null if the step leads to or below a missing `previous`. Otherwise NULL. */
const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step);
