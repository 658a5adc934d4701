#include "fs/daemon/mountpoint.h"

#include <fcntl.h>
#include <mntent.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/file.h"
#include "fs/daemon/control.h"
#include "fs/request/kernel.h"

enum {
	EXIT_TIMEOUT_MS = 2000,
	/* A worker that touches files for inotify keeps the mount busy for a moment. */
	BUSY_TIMEOUT_MS = 200,
	STATUS_TIMEOUT_MS = 5000,
};

enum mount_kind {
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

/* `ret_owner` may be NULL. */
static enum mount_kind mount_kind_at(const char *path, uid_t *ret_owner) {
	FILE *table = setmntent("/proc/self/mounts", "re");
	if (!table)
		return NO_FUSE;
	enum mount_kind mount_kind = NO_FUSE;
	char room[4 * PATH_MAX];
	for (struct mntent mount; getmntent_r(table, &mount, room, sizeof(room));) {
		if (strcmp(mount.mnt_dir, path) != 0)
			continue;
		const char *owner = hasmntopt(&mount, "user_id");
		if (owner && ret_owner)
			*ret_owner = (uid_t)strtoul(owner + strlen("user_id="), NULL, 10);
		if (strcmp(mount.mnt_type, "fuse.escfs") == 0)
			mount_kind = ESCFS;
		else
			mount_kind = esc_str_starts(esc_str_of(mount.mnt_type), "fuse") ? OTHER_FUSE
											: NO_FUSE;
	}
	endmntent(table);
	return mount_kind;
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

/* -1, with errno set, if the mount does not say. */
static pid_t supervisor_of(const char *path) {
	char text[16] = "";
	return getxattr(path, ESC_PID_XATTR, text, sizeof(text) - 1) > 0
		       ? (pid_t)strtol(text, NULL, 10)
		       : -1;
}

/* fusermount3 unmounts for a user without privileges. It prints its own errors. */
static int run_fusermount(char *path, int flags, struct esc_err *err) {
	char program[] = "fusermount3", unmount[] = "-uz";
	if (!(flags & MNT_DETACH))
		unmount[2] = '\0';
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

static int detach(char *path, int flags, struct esc_err *err) {
	int rc;
	for (int waited = 0; (rc = umount2(path, UMOUNT_NOFOLLOW | flags)) < 0 && errno == EBUSY &&
			     waited < BUSY_TIMEOUT_MS;
	     waited += 10)
		usleep(10 * 1000);
	if (rc == 0)
		return 0;
	if (errno == EPERM)
		return run_fusermount(path, flags, err);
	if (errno == EBUSY)
		return esc_fail(err, -EBUSY,
				"%s is busy: a process has a file open or its working directory "
				"there, or something is mounted inside",
				ESC_QUOTE_TEXT(path));
	return esc_fail_errno(err, "cannot unmount %s", ESC_QUOTE_TEXT(path));
}

/* Returns 0 or -errno. A dead mount has nothing left to write. */
static int flush_audit_log(const char *path) {
	return getxattr(path, ESC_FLUSHED_XATTR, NULL, 0) < 0 && errno == EIO ? -EIO : 0;
}

static int find_mount(const char *directory, char ret[PATH_MAX], uid_t *ret_owner,
		      struct esc_err *err) {
	int rc = resolve(directory, ret, err);
	if (rc == 0 && mount_kind_at(ret, ret_owner) != ESCFS)
		return esc_fail(err, -EINVAL, "escfs is not mounted on %s",
				ESC_QUOTE_TEXT(directory));
	return rc;
}

int esc_mountpoint_unmount(const char *directory, struct esc_err *err) {
	char path[PATH_MAX];
	int rc = find_mount(directory, path, NULL, err);
	if (rc < 0)
		return rc;
	ESC_FD(supervisor) = (int)syscall(SYS_pidfd_open, supervisor_of(path), 0);
	int flushed = flush_audit_log(path);
	rc = detach(path, 0, err);
	if (rc == 0 && supervisor >= 0)
		(void)poll(&(struct pollfd){ .fd = supervisor, .events = POLLIN }, 1,
			   EXIT_TIMEOUT_MS);
	if (rc == 0 && flushed < 0)
		return esc_fail(err, flushed,
				"%s is unmounted, but its last audit records could not be written; "
				"the log will show a gap",
				ESC_QUOTE_TEXT(directory));
	return rc;
}

/* A worker outlives its supervisor by a moment, so wait that long if no supervisor answers. */
static bool is_dead(const char *path, uid_t owner) {
	for (int waited = 0; waited < EXIT_TIMEOUT_MS; waited += 10, usleep(10 * 1000)) {
		struct statfs status;
		if (statfs(path, &status) < 0 && (errno == ENOTCONN || errno == ECONNABORTED))
			return true;
		ESC_FD(control) = esc_control_connect(esc_device_of(AT_FDCWD, path), owner);
		if (control >= 0)
			break;
	}
	return false;
}

int esc_mountpoint_prepare(const char *directory, bool may_be_file, char ret[PATH_MAX],
			   struct esc_err *err) {
	uid_t owner = 0;
	enum mount_kind mount_kind = NO_FUSE;
	int rc = esc_kernel_check(err);
	if (rc == 0)
		rc = resolve(directory, ret, err);
	while (rc == 0 && (mount_kind = mount_kind_at(ret, &owner)) == ESCFS && is_dead(ret, owner))
		rc = detach(ret, MNT_DETACH, err);
	if (rc < 0)
		return rc;
	if (mount_kind != NO_FUSE)
		return esc_fail(err, -EBUSY,
				"the mount point %s is busy: %s is already mounted there",
				ESC_QUOTE_TEXT(directory),
				mount_kind == ESCFS ? "escfs" : "another file system");
	struct stat status;
	bool is_other = stat(ret, &status) == 0 && !S_ISDIR(status.st_mode);
	if (is_other && !(may_be_file && S_ISREG(status.st_mode)))
		return esc_fail(err, -ENOTDIR, "the mount point %s is not a directory",
				ESC_QUOTE_TEXT(directory));
	rc = is_other ? status.st_size == 0 : esc_dir_is_empty(ret);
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

static int fail_gone(const char *directory, struct esc_err *err) {
	return esc_fail(err, -ENOTCONN,
			"the supervisor of %s is gone, or is in another namespace; `escfs "
			"mount` replaces a dead mount",
			ESC_QUOTE_TEXT(directory));
}

/* Sends the message to the mount's supervisor, and returns the socket for its answer. */
static int ask(const char *directory, char ret_path[PATH_MAX], struct esc_control_message message,
	       struct esc_err *err) {
	uid_t owner = 0;
	int rc = find_mount(directory, ret_path, &owner, err);
	if (rc < 0)
		return rc;
	if (geteuid() != 0 && geteuid() != owner)
		return esc_fail(
			err, -EPERM,
			"permission denied: only root or the user who mounted %s may do this",
			ESC_QUOTE_TEXT(directory));
	int control = esc_control_connect(esc_device_of(AT_FDCWD, ret_path), owner);
	if (control >= 0 && esc_control_send(control, message) == 0)
		return control;
	esc_fd_close(&control);
	return fail_gone(directory, err);
}

int esc_mountpoint_status(const char *directory, char ret_path[PATH_MAX], struct esc_arena *arena,
			  struct esc_str *ret, struct esc_err *err) {
	ESC_FD(control) =
		ask(directory, ret_path,
		    (struct esc_control_message){ .type = ESC_MSG_STATUS, .fd = -1 }, err);
	if (control < 0)
		return control;
	ESC_MESSAGE(answer);
	int rc;
	while ((rc = esc_control_receive(control, STATUS_TIMEOUT_MS, arena, &answer)) == 0)
		continue;
	if (rc == -EPIPE && !answer.text.len)
		return fail_gone(directory, err);
	*ret = answer.text;
	return ret->len ? 0
			: esc_fail(err, -ETIMEDOUT, "the supervisor of %s does not answer",
				   ESC_QUOTE_TEXT(directory));
}

int esc_mountpoint_reload(const char *directory, const char *options, struct esc_err *err) {
	char path[PATH_MAX];
	ESC_FD(binary) = open("/proc/self/exe", O_PATH | O_CLOEXEC);
	if (binary < 0)
		return esc_fail_errno(err, "cannot open this program's own file");
	ESC_FD(control) =
		ask(directory, path,
		    (struct esc_control_message){
			    .type = ESC_MSG_RELOAD, .fd = binary, .text = esc_str_of(options) },
		    err);
	int rc = control < 0 ? control : esc_control_expect(control, ESC_MSG_DONE, -1, err);
	return rc < 0 ? esc_fail(err, rc, "cannot reload") : 0;
}
