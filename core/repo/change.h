/* Turns a change into one compare-and-swap. Chunks that are too large to go with it are written
 * first. It implements commit() of core/model/repository.h, whose rules apply. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_commit(struct esc_repository *repository, const struct esc_change *change,
		    struct esc_err *err);
