/* Printing what is left of a list when the store is damaged. */
#pragma once

#include "core/service/runtime/damage.h"

/* Takes the outcome of a listing. Moves the message of ESC_INCOMPLETE to `damage`, and returns 0.
 */
static inline int esc_list_accept(int rc, struct esc_err *damage, struct esc_err *err) {
	return rc == ESC_INCOMPLETE ? esc_damage_defer(rc, damage, err) : rc;
}

/* Takes the outcome of printing it, and fails if it was incomplete. */
static inline int esc_list_conclude(int rc, const struct esc_err *damage, struct esc_err *err) {
	return rc == 0 && damage->msg[0]
		       ? esc_fail(err, -EIO, "the list is incomplete: %s", damage->msg)
		       : rc;
}
