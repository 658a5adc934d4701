/* Turns a change into one compare-and-swap, after any chunks that are too large to go with it. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_commit(struct esc_source *source, const struct esc_change *change,
		    struct esc_err *err);
