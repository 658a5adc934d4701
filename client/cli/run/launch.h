/* What an environment's values make of a command line. */
#pragma once

#include "client/os/child.h"
#include "core/base/map.h"
#include "core/format/variables.h"

/* It starts as `{ arena, root }`. */
struct esc_launch {
	struct esc_arena *arena;
	const struct esc_value *root;
	struct esc_variables variables; /* the environment's own */
	struct esc_child child;
	struct esc_mask mask; /* has the secrets, but is not finished */

	size_t variable_count;
	struct esc_map names; /* of the child's variables */
};

/* Sets the variables. Give each that is a file its path before going on. */
void esc_launch_begin(struct esc_launch *launch);
/* Sets the child, but for its path. */
int esc_launch_finish(struct esc_launch *launch, const char **words, size_t count,
		      struct esc_err *err);
void esc_launch_done(struct esc_launch *launch);

/* Makes the mask ready, in its arena. */
int esc_launch_finish_mask(struct esc_mask *mask, struct esc_err *err);
