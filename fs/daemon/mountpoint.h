/* The directory that is mounted on, seen from outside. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

/* The top of a mount answers with the id of the supervisor. */
#define ESC_PID_XATTR "user.escfs.pid"
/* The top answers, with nothing, once the audit log is written. Unlike fsync() it needs no open,
 * which fails during the very outages that keep records from the log. */
#define ESC_FLUSHED_XATTR "user.escfs.flushed"
/* A dynamic file answers with the milliseconds until it is worth opening again. */
#define ESC_RENEWS_XATTR "user.escfs.renews"

/* Sees that a mount could be made there, clears a dead one, and gives the absolute path. */
int esc_mountpoint_prepare(const char *directory, bool may_be_file, char ret[PATH_MAX],
			   struct esc_err *err);
/* Of what is mounted there, without asking it anything. 0 if unknown. */
dev_t esc_mountpoint_device(const char *directory);
dev_t esc_device_of(int directory, const char *path);
/* Gives the absolute path, and the JSON of status.h. */
int esc_mountpoint_status(const char *directory, char ret_path[PATH_MAX], struct esc_arena *arena,
			  struct esc_str *ret, struct esc_err *err);
/* Has this program take over as the worker, with these further options. */
int esc_mountpoint_reload(const char *directory, const char *options, struct esc_err *err);
/* Has the audit log written first. It then gives the serving process a moment to end, which that
 * does unless a bind mount is left. */
int esc_mountpoint_unmount(const char *directory, struct esc_err *err);
