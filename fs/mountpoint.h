/* The directory that is mounted on, seen from outside. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/err.h"

/* The top of a mount answers with the id of the process that serves it. */
#define ESC_PID_XATTR "user.escfs.pid"
/* A dynamic file answers with the milliseconds until it is worth opening again. */
#define ESC_RENEWS_XATTR "user.escfs.renews"

/* Sees that a mount could be made there, and gives the absolute path. */
int esc_mountpoint_check(const char *directory, char ret[PATH_MAX], struct esc_err *err);
/* Of what is mounted there, without asking it anything. 0 if unknown. */
dev_t esc_mountpoint_device(const char *directory);
/* Has the audit log written first. It then gives the serving process a moment to end, which that
 * does unless a bind mount is left. */
int esc_mountpoint_unmount(const char *directory, struct esc_err *err);
