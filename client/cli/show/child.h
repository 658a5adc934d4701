/* Runs the user's program as if it had been started in our place. */
#pragma once

#include "core/base/err.h"
#include "core/view/mask.h"

struct esc_child {
	const char *path;
	const char **arguments, **variables; /* each ends with NULL */
	const struct esc_mask *mask;         /* or NULL, to leave it our output */
};

/* Finds a command as a shell would, on our own PATH. */
int esc_child_find(const char *command, struct esc_arena *arena, const char **ret,
		   struct esc_err *err);
/* Passes signals on until it ends. The status is its own, or 128 and the signal that killed it.
 * Call it once, with no other thread, and exit soon after: the signal handlers stay. */
int esc_child_run(const struct esc_child *child, int *ret_status, struct esc_err *err);
