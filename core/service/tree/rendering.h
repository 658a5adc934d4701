/* The files of .esc/ that show values in a format, which may be unable to carry them. */
#pragma once

#include "core/service/tree/walk.h"

/* As esc_walk_arrive() at a regular file. If the writer refuses with -EINVAL the file still exists:
 * an open of it fails, and .esc/errors has the reason. */
int esc_walk_arrive_at_rendering(struct esc_walk *walk, const char *format, esc_walk_writer *write);
