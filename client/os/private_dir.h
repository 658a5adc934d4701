/* A temporary directory for plaintext that another program must read: mode 0700, and never on a
 * disk. One thread uses it. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_private_dir {
	char path[PATH_MAX]; /* absolute; empty while there is no directory */
	pid_t watchdog;      /* or 0 */
	int watchdog_fd;     /* the watchdog waits for this to be closed */
};

#define ESC_PRIVATE_DIR(name) ESC_AUTO(esc_private_dir_done) struct esc_private_dir name = { 0 }

/* Makes the directory, unless it exists already, in the first of $XDG_RUNTIME_DIR, /dev/shm, /run,
 * $TMPDIR and /tmp that is a trusted tmpfs or ramfs. A watchdog removes it if this process dies
 * first, even by SIGKILL. */
int esc_private_dir_make(struct esc_private_dir *dir, struct esc_err *err);
/* Makes a new file, 0600. The name has no slash; the full path lives in the arena. */
int esc_private_dir_write(const struct esc_private_dir *dir, const char *name, struct esc_str bytes,
			  struct esc_arena *arena, const char **ret_path, struct esc_err *err);
/* Lets the directory outlast this process. */
void esc_private_dir_keep(struct esc_private_dir *dir);
/* Removes it with all it holds, following no link, and warns if it cannot. */
void esc_private_dir_done(struct esc_private_dir *dir);
