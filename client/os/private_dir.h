/* A directory for plaintext that another program must read: mode 0700, and never on a disk. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_private_dir {
	char path[PATH_MAX]; /* absolute; empty while there is no directory */
	pid_t watchdog;      /* or 0 */
	int watchdog_fd;     /* the pipe whose end the watcher waits for */
};

#define ESC_PRIVATE_DIR(name) ESC_AUTO(esc_private_dir_done) struct esc_private_dir name = { 0 }

/* Unless it is made already. It goes in the first of $XDG_RUNTIME_DIR, /dev/shm, /run, $TMPDIR and
 * /tmp that is a tmpfs or a ramfs and will do. A forked watcher removes it if this process dies
 * first, even by SIGKILL. */
int esc_private_dir_make(struct esc_private_dir *dir, struct esc_err *err);
/* Makes a new file, 0600. The name has no slash; the full path lives in the arena. */
int esc_private_dir_write(const struct esc_private_dir *dir, const char *name, struct esc_str bytes,
			  struct esc_arena *arena, const char **ret_path, struct esc_err *err);
/* Lets the directory outlast this process. */
void esc_private_dir_keep(struct esc_private_dir *dir);
/* Removes it with all it holds, following no link, and warns if it cannot. */
void esc_private_dir_done(struct esc_private_dir *dir);
