/* An environment's `files`, as real ones. */
#pragma once

#include "client/cli/private_dir.h"
#include "core/view/variables.h"

/* Writes each file, and makes its path the variable's text. The directory is made only if there
 * is a file. */
int esc_files_write(struct esc_private_dir *dir, struct esc_variables variables,
		    struct esc_arena *arena, struct esc_err *err);
