/* What commands do to a mount point from outside: check it, query, reload and unmount it. These
 * keep no state, and block, so the mount's own processes must not call them. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"
#include "fs/mount.h"

/* Checks that a mount can be made there, detaches a dead one, and gives the absolute path. */
int esc_mountpoint_prepare(const char *directory, bool may_be_file, char ret[PATH_MAX],
			   struct esc_err *err);
/* Gives the absolute path, and the JSON of status.c. */
int esc_mountpoint_status(const char *directory, char ret_path[PATH_MAX], struct esc_arena *arena,
			  struct esc_str *ret, struct esc_err *err);
/* Has this program take over as the worker, with these further options. */
int esc_mountpoint_reload(const char *directory, const char *options, struct esc_err *err);
/* Flushes the audit log, unmounts, and waits briefly for the supervisor to end. It ends unless a
 * bind mount is left. */
int esc_mountpoint_unmount(const char *directory, struct esc_err *err);
