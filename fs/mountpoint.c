#include "fs/mountpoint.h"

#include <fcntl.h>
#include <mntent.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/file.h"

enum {
	EXIT_PATIENCE_MS = 2000
};

enum occupant {
	NO_FUSE,
	OTHER_FUSE,
	ESCFS
};

static int resolve(const char *directory, char ret[PATH_MAX], struct esc_err *err) {
	/* After a final slash, realpath() looks inside, which a dead mount cannot answer. */
	ESC_ARENA(arena);
	struct esc_str path = esc_str_of(directory);
	while (path.len > 1 && path.ptr[path.len - 1] == '/')
		path.len--;
	if (realpath(esc_arena_copy(&arena, path).ptr, ret))
		return 0;
	if (errno == ENOENT)
		return esc_fail(err, -ENOENT, "the mount point %s does not exist",
				ESC_QUOTE_TEXT(directory));
	return esc_fail_errno(err, "cannot use the mount point %s", ESC_QUOTE_TEXT(directory));
}

static enum occupant occupant_of(const char *path) {
	FILE *table = setmntent("/proc/self/mounts", "re");
	if (!table)
		return NO_FUSE;
	enum occupant occupant = NO_FUSE;
	char room[4 * PATH_MAX];
	for (struct mntent mount; getmntent_r(table, &mount, room, sizeof(room));) {
		if (strcmp(mount.mnt_dir, path) != 0)
			continue;
		if (strcmp(mount.mnt_type, "fuse.escfs") == 0)
			occupant = ESCFS;
		else
			occupant = esc_str_starts(esc_str_of(mount.mnt_type), "fuse") ? OTHER_FUSE
										      : NO_FUSE;
	}
	endmntent(table);
	return occupant;
}

static int check_device(struct esc_err *err) {
	ESC_FD(fd) = open("/dev/fuse", O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return 0;
	if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
		return esc_fail(err, -ENODEV,
				"/dev/fuse is missing: load the fuse module, or give the container "
				"the device");
	if (errno == EACCES)
		return esc_fail(err, -EACCES,
				"this user may not open /dev/fuse: mount as root, or give the "
				"device mode 0666");
	return esc_fail_errno(err, "cannot open /dev/fuse");
}

int esc_mountpoint_check(const char *directory, char ret[PATH_MAX], struct esc_err *err) {
	int rc = resolve(directory, ret, err);
	if (rc < 0)
		return rc;
	struct stat status;
	enum occupant occupant = occupant_of(ret);
	if (occupant == ESCFS && getxattr(ret, ESC_PID_XATTR, NULL, 0) < 0 && errno == ENOTCONN)
		return esc_fail(err, -EBUSY,
				"the mount point %s is busy: it holds a dead mount, which `escfs "
				"unmount` clears",
				ESC_QUOTE_TEXT(directory));
	if (occupant != NO_FUSE)
		return esc_fail(err, -EBUSY,
				"the mount point %s is busy: %s is already mounted there",
				ESC_QUOTE_TEXT(directory),
				occupant == ESCFS ? "escfs" : "another file system");
	if (stat(ret, &status) == 0 && !S_ISDIR(status.st_mode))
		return esc_fail(err, -ENOTDIR, "the mount point %s is not a directory",
				ESC_QUOTE_TEXT(directory));
	rc = esc_dir_is_empty(ret);
	if (rc < 0)
		return esc_fail(err, rc, "cannot use the mount point %s: %s",
				ESC_QUOTE_TEXT(directory), strerror(-rc));
	if (rc == 0)
		return esc_fail(
			err, -EBUSY,
			"the mount point %s is not empty, and mounting would hide its files",
			ESC_QUOTE_TEXT(directory));
	return check_device(err);
}

dev_t esc_mountpoint_device(const char *directory) {
	struct statx status;
	if (statx(AT_FDCWD, directory, AT_STATX_DONT_SYNC, 0, &status) < 0)
		return 0;
	return makedev(status.stx_dev_major, status.stx_dev_minor);
}

/* A descriptor that becomes readable when the serving process ends, or -1. */
static int open_server(const char *path) {
	char text[16] = "";
	if (getxattr(path, ESC_PID_XATTR, text, sizeof(text) - 1) <= 0)
		return -1;
	return (int)syscall(SYS_pidfd_open, (pid_t)strtol(text, NULL, 10), 0);
}

/* It is how a user without privileges unmounts, and it prints its own reasons. */
static int run_fusermount(char *path, struct esc_err *err) {
	char program[] = "fusermount3", unmount[] = "-u";
	pid_t child;
	int status;
	int error = posix_spawnp(&child, program, NULL, NULL,
				 (char *[]){ program, unmount, path, NULL }, environ);
	if (error)
		return esc_fail(err, -error, "cannot run %s: %s", program, strerror(error));
	if (waitpid(child, &status, 0) < 0 || status != 0)
		return esc_fail(err, -EIO, "cannot unmount %s", ESC_QUOTE_TEXT(path));
	return 0;
}

static int detach(char *path, struct esc_err *err) {
	if (umount2(path, UMOUNT_NOFOLLOW) == 0)
		return 0;
	if (errno == EPERM)
		return run_fusermount(path, err);
	if (errno == EBUSY)
		return esc_fail(err, -EBUSY,
				"%s is busy: a process has a file open or its working directory "
				"there, or something is mounted inside",
				ESC_QUOTE_TEXT(path));
	return esc_fail_errno(err, "cannot unmount %s", ESC_QUOTE_TEXT(path));
}

/* If it fails, the mount is dead or tries again as it ends, so unmount anyway. */
static void flush_audit_log(const char *path) {
	ESC_FD(top) = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (top >= 0)
		(void)fsync(top);
}

int esc_mountpoint_unmount(const char *directory, struct esc_err *err) {
	char path[PATH_MAX];
	int rc = resolve(directory, path, err);
	if (rc < 0)
		return rc;
	if (occupant_of(path) != ESCFS)
		return esc_fail(err, -EINVAL, "escfs is not mounted on %s",
				ESC_QUOTE_TEXT(directory));
	ESC_FD(server) = open_server(path);
	flush_audit_log(path);
	rc = detach(path, err);
	if (rc == 0 && server >= 0)
		(void)poll(&(struct pollfd){ server, POLLIN }, 1, EXIT_PATIENCE_MS);
	return rc;
}
