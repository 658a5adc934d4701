/* Replaces a file atomically. */

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/os/files.h"
#include "core/base/file.h"

static int set_owner_and_mode(int fd, const char *path, enum esc_file_mode file_mode) {
	if (file_mode == ESC_FILE_PUBLIC)
		return fchmod(fd, 0644) == 0 ? 0 : -errno;
	struct stat old;
	if (stat(path, &old) < 0)
		return errno == ENOENT ? 0 : -errno;
	/* A user may own a file whose group is not among their own. */
	bool is_kept = fchown(fd, old.st_uid, old.st_gid) == 0;
	if (!is_kept && old.st_uid != geteuid())
		return -EPERM;
	mode_t mode = old.st_mode & (is_kept ? 0777 : 0707);
	return file_mode == ESC_FILE_PRIVATE || fchmod(fd, mode) == 0 ? 0 : -errno;
}

int esc_replace_file(const char *path, struct esc_str text, enum esc_file_mode file_mode,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	char resolved[PATH_MAX];
	const char *target =
		file_mode != ESC_FILE_PUBLIC && realpath(path, resolved) ? resolved : path;
	char *next = (char *)esc_arena_printf(&arena, "%s.XXXXXX", target).ptr;
	if (arena.exhausted)
		return esc_fail_memory(err);
	ESC_FD(fd) = mkostemp(next, O_CLOEXEC);
	int rc = fd < 0 ? esc_negative(-errno) : set_owner_and_mode(fd, target, file_mode);
	if (rc == 0)
		rc = esc_fd_write(fd, text);
	if (rc == 0 && (fsync(fd) < 0 || rename(next, target) < 0))
		rc = esc_negative(-errno);
	if (rc == 0)
		return esc_dir_sync(dirname(next), err);
	if (fd >= 0)
		(void)unlink(next);
	return esc_fail(err, rc, "cannot write %s: %s", ESC_QUOTE_TEXT(path), strerror(-rc));
}
