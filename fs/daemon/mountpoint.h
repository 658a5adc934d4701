/* The directory that is mounted on, seen from outside. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"
#include "fs/mount.h"

/* Sees that a mount could be made there, clears a dead one, and gives the absolute path. */
int esc_mountpoint_prepare(const char *directory, bool may_be_file, char ret[PATH_MAX],
			   struct esc_err *err);
/* Gives the absolute path, and the JSON of status.h. */
int esc_mountpoint_status(const char *directory, char ret_path[PATH_MAX], struct esc_arena *arena,
			  struct esc_str *ret, struct esc_err *err);
/* Has this program take over as the worker, with these further options. */
int esc_mountpoint_reload(const char *directory, const char *options, struct esc_err *err);
/* Has the audit log written first. It then gives the serving process a moment to end, which that
 * does unless a bind mount is left. */
int esc_mountpoint_unmount(const char *directory, struct esc_err *err);
