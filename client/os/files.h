/* File operations that libc lacks. The directory functions follow no symbolic link, so whoever
 * may write to a directory cannot redirect them, and they return -errno. Any thread may call. */
#pragma once

#include <sys/stat.h>

#include "core/base/arena.h"
#include "core/base/err.h"

/* The mode of a directory that is being filled or emptied. The sticky bit is only a marker. */
#define ESC_UNFINISHED_MODE (S_ISVTX | S_IRWXU)

struct esc_directory {
	const char **names; /* in byte order, without `.` and `..` */
	size_t count;
};

int esc_directory_read(int directory, struct esc_arena *arena, struct esc_directory *ret);
/* Returns a descriptor of a subdirectory. */
int esc_directory_enter(int directory, const char *name);
/* The same for a directory that is to be removed. It resets a mode that shuts the owner out. */
int esc_directory_reclaim(int directory, const char *name);
/* Removes `name`, which is open as `inner`, with all it holds except mount points. It first gets
 * our uid and ESC_UNFINISHED_MODE. */
int esc_directory_remove(int directory, const char *name, int inner);

enum esc_file_mode {
	/* These follow a symlink, and keep the owner. */
	ESC_FILE_PRIVATE,   /* 0600 */
	ESC_FILE_KEEP_MODE, /* the mode that it has, or 0600 */
	ESC_FILE_PUBLIC,    /* a new file, 0644 */
};

/* Makes or replaces a file in one step, and durably. */
int esc_replace_file(const char *path, struct esc_str text, enum esc_file_mode file_mode,
		     struct esc_err *err);

/* Whether the open directory is bound in the mount namespace of a process that /proc lists. */
bool esc_directory_is_bound(int directory);
