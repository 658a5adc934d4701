/* Expands `${PATH}` in the arguments of a command that is run in an environment. Results live in
 * the caller's arena. An expansion changes its mask, so one thread uses it at a time. */
#pragma once

#include "core/base/map.h"
#include "core/format/mask.h"
#include "core/lang/value/path.h"

struct esc_expansion {
	struct esc_arena *arena;
	const struct esc_value *root;
	const struct esc_map *variables; /* the names that the command will have */
	struct esc_mask *mask;           /* gets each secret that is substituted */
};

/* Replaces each `${PATH}` by the value's string form and `$$` by `$`. Where there is no value, what
 * is plainly meant for a shell stays, and anything else is -ENOENT. A malformed `${` leaves the
 * whole argument as it is. */
int esc_argument_expand(const struct esc_expansion *expansion, const char *argument,
			const char **ret, struct esc_err *err);
