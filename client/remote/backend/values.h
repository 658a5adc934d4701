/* The values of a revision that a service elsewhere evaluates. Opening it there is one call of a
 * provider, so a session is leased, shared and served through an outage like any other result. */
#pragma once

#include "core/service/eval/snapshot.h"

/* Fills in the root, the subjects and the program, from the arena; or the errors, if a grant of
 * this host is void. */
int esc_upstream_snapshot(const struct esc_revision *revision, struct esc_cached *item,
			  struct esc_err *err);
