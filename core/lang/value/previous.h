/* A rotator's `previous` is null until it has one, and so is anything beneath that. A definition
 * can then accept both credentials from the start. */
#pragma once

#include "core/lang/value/path.h"
#include "core/lang/value/value.h"

/* Marks what a rotator opens as, if it has no `previous`. It gains no member. */
const struct esc_value *esc_mark_previous(struct esc_arena *arena, const struct esc_value *opened);
/* That null, if the step leads to it or beneath it. Otherwise NULL. */
const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step);
