#include "client/os/private_dir.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/os/daemon.h"
#include "client/os/files.h"
#include "client/os/report.h"
#include "core/base/file.h"

/* Whoever may rename our directory could put one of their own in its place. */
static bool is_trusted(const char *path) {
	struct stat status;
	return stat(path, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid()) &&
	       (!(status.st_mode & (S_IWGRP | S_IWOTH)) || status.st_mode & S_ISVTX);
}

static bool make_in(struct esc_private_dir *dir, const char *parent) {
	ESC_FD(fd) = parent && parent[0] == '/' ? open(parent, O_PATH | O_CLOEXEC) : -1;
	if (fd < 0 || !esc_fd_is_in_memory(fd) || !is_trusted(parent))
		return false;
	int len = snprintf(dir->path, sizeof(dir->path), "%s/escfs-XXXXXX", parent);
	if (len < 0 || (size_t)len >= sizeof(dir->path) || !mkdtemp(dir->path))
		return false;
	if (chmod(dir->path, S_IRWXU) == 0) /* whatever the umask */
		return true;
	(void)rmdir(dir->path);
	return false;
}

static int remove_tree(const char *path) {
	ESC_FD(fd) = esc_directory_reclaim(AT_FDCWD, path);
	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	return esc_directory_remove(AT_FDCWD, path, fd);
}

/* In the watchdog. */
static void remove_when_orphaned(const char *path) {
	char byte;
	(void)TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1));
	(void)remove_tree(path);
}

int esc_private_dir_make(struct esc_private_dir *dir, struct esc_err *err) {
	const char *parents[] = { getenv("XDG_RUNTIME_DIR"), "/dev/shm", "/run", getenv("TMPDIR"),
				  "/tmp" };
	for (size_t i = 0; !dir->path[0] && i < ESC_COUNT(parents); i++)
		if (!make_in(dir, parents[i]))
			dir->path[0] = '\0';
	if (!dir->path[0])
		return esc_fail(
			err, -ENOTSUP,
			"there is nowhere to keep secrets off the disk; set XDG_RUNTIME_DIR to a "
			"directory of yours on a tmpfs");
	pid_t pid = dir->watchdog ? dir->watchdog
				  : esc_watchdog_start(remove_when_orphaned, dir->path,
						       &dir->watchdog_fd, err);
	if (pid < 0) {
		esc_private_dir_done(dir);
		return pid;
	}
	dir->watchdog = pid;
	return 0;
}

int esc_private_dir_write(const struct esc_private_dir *dir, const char *name, struct esc_str bytes,
			  struct esc_arena *arena, const char **ret_path, struct esc_err *err) {
	const char *path = esc_arena_printf(arena, "%s/%s", dir->path, name).ptr;
	if (arena->exhausted)
		return esc_fail_memory(err);
	const mode_t mode = S_IRUSR | S_IWUSR;
	ESC_FD(fd) = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	int rc = fd < 0 || fchmod(fd, mode) < 0 ? -errno : esc_fd_write(fd, bytes);
	if (rc < 0)
		return esc_fail(err, rc, "cannot write %s: %s", ESC_QUOTE_TEXT(path),
				strerror(-rc));
	*ret_path = path;
	return 0;
}

void esc_private_dir_keep(struct esc_private_dir *dir) {
	if (dir->watchdog) {
		(void)kill(dir->watchdog, SIGKILL);
		(void)TEMP_FAILURE_RETRY(waitpid(dir->watchdog, NULL, 0));
		close(dir->watchdog_fd);
	}
	dir->watchdog = 0;
	dir->path[0] = '\0';
}

void esc_private_dir_done(struct esc_private_dir *dir) {
	int rc = dir->path[0] ? remove_tree(dir->path) : 0;
	if (rc < 0)
		esc_report_warning("cannot remove %s, which may hold secrets: %s",
				   ESC_QUOTE_TEXT(dir->path), strerror(-rc));
	esc_private_dir_keep(dir);
}
