/* A folder of definitions, each at DIR/PROJECT/ENV.yaml. */
#pragma once

#include "core/service/env/apply.h"

/* Appends them to the arguments' items, by name. `notes` takes a line for each thing that is
 * ignored, but for dot-files. What looks like a definition and cannot be one is an error. */
int esc_folder_read(const char *dir, const struct esc_name *org, struct esc_arena *arena,
		    struct esc_apply_args *args, struct esc_buf *metadata_items,
		    struct esc_err *err);
