#include "client/export/export_dir.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include "client/export/links.h"
#include "client/os/files.h"
#include "client/os/report.h"
#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/base/file.h"

/* How long a replaced copy stays, for a reader who is halfway through a path in it. */
#define LINGER (200 * ESC_MILLISECOND)
/* How long to wait for another export of the directory to end. */
#define TIMEOUT (3 * ESC_SECOND)

enum {
	TAG_BYTES = 6,
	TAG_DIGITS = 2 * TAG_BYTES,
	PREFIX_LEN = sizeof(ESC_COPY_PREFIX) - 1 + TAG_DIGITS,
};

/* A copy's name is ESC_COPY_PREFIX, a digest of the directory's name, and a random tag, which keeps
 * other users from taking the name first. */
struct copy_name {
	char text[PREFIX_LEN + TAG_DIGITS + 1];
};

static struct copy_name prefix_of(const struct esc_export_dir *dir) {
	struct copy_name name = { ESC_COPY_PREFIX };
	esc_hex(esc_digest_of(esc_str_of(dir->has_links ? "" : dir->name)).bytes, TAG_BYTES,
		name.text + strlen(name.text));
	return name;
}

/* Where the copies are made. */
static int copies_parent(const struct esc_export_dir *dir) {
	return dir->has_links ? dir->directory : dir->parent;
}

static bool is_at(int fd, int directory, const char *name, int flags) {
	struct stat open, named;
	return fd >= 0 && fstat(fd, &open) == 0 && fstatat(directory, name, &named, flags) == 0 &&
	       open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

static int refuse(const struct esc_export_dir *dir, int rc, struct esc_err *err) {
	const char *reason = strerror(-rc);
	if (rc == -EMEDIUMTYPE)
		reason = "it is not on a tmpfs or a ramfs, so secrets would reach a disk; use a "
			 "directory in /run or /dev/shm";
	else if (rc == -EXDEV)
		reason = "a mount point cannot be replaced; name a directory in it, or use --links";
	else if (rc == -ENOTDIR)
		reason = "it is a file or a symbolic link";
	else if (rc == -ENOTEMPTY)
		reason = "it is neither empty nor as an export of this kind left it; remove it, or "
			 "name a new directory";
	else if (rc == ESC_WRONG_OWNER)
		reason = "it belongs to another user";
	else if (rc == -EAGAIN)
		reason = "another export is using it";
	return esc_fail(err, rc, "cannot export to %s: %s", ESC_QUOTE_TEXT(dir->path), reason);
}

static bool is_mount_point(int fd) {
	struct statx status = { 0 };
	(void)statx(fd, "", AT_EMPTY_PATH, 0, &status);
	return status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/* `fd` is the directory, or -ENOENT. */
static int check_place(const struct esc_export_dir *dir, int fd) {
	if (fd < 0 && fd != -ENOENT)
		return fd;
	if (!esc_fd_is_in_memory(fd < 0 ? dir->parent : fd))
		return -EMEDIUMTYPE;
	if (fd < 0 || dir->has_links)
		return 0;
	return is_mount_point(fd) || !esc_fd_is_in_memory(dir->parent) ? -EXDEV : 0;
}

static int open_parent(struct esc_export_dir *dir, struct esc_err *err) {
	char head[PATH_MAX], tail[PATH_MAX];
	if (strlen(dir->path) >= PATH_MAX)
		return refuse(dir, -ENAMETOOLONG, err);
	(void)snprintf(head, sizeof(head), "%s", dir->path);
	const char *name = basename(memcpy(tail, head, sizeof(tail))), *parent = dirname(head);
	if (strlen(name) > NAME_MAX)
		return refuse(dir, -ENAMETOOLONG, err);
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, "/") == 0)
		return esc_fail(err, -EINVAL, "cannot export to %s: give the directory's own name",
				ESC_QUOTE_TEXT(dir->path));
	memcpy(dir->name, name, strlen(name) + 1);
	esc_fd_close(&dir->parent);
	dir->parent = open(parent, (dir->has_links ? O_PATH : O_RDONLY) | O_DIRECTORY | O_CLOEXEC);
	return dir->parent < 0 ? esc_fail_errno(err, "cannot open %s", ESC_QUOTE_TEXT(parent)) : 0;
}

int esc_export_dir_open(struct esc_export_dir *dir, struct esc_err *err) {
	int rc = open_parent(dir, err);
	if (rc < 0)
		return rc;
	ESC_FD(fd) = esc_directory_enter(dir->parent, dir->name);
	if (fd >= 0 && !dir->has_links)
		dir->has_links = esc_links_are_in(fd) || esc_links_are_converting(fd) ||
				 (!is_mount_point(fd) && esc_directory_is_bound(fd));
	rc = check_place(dir, fd);
	return rc < 0 ? refuse(dir, rc, err) : 0;
}

void esc_export_dir_done(struct esc_export_dir *dir) {
	esc_fd_close(&dir->parent);
	esc_fd_close(&dir->directory);
}

/* Claiming the directory */

/* Another user who owns the directory could give its readers values of their own. */
static int check_owner(const struct esc_export_dir *dir, const struct stat *status) {
	return status->st_uid == 0 || status->st_uid == geteuid() ||
			       status->st_uid == dir->owner.uid
		       ? 0
		       : ESC_WRONG_OWNER;
}

/* Whether a directory with links gets our owner and mode, as one that was replaced would. */
static bool takes_over(const struct esc_export_dir *dir, int fd) {
	return dir->has_links && !dir->keeps_mode && !is_mount_point(fd);
}

/* Gives the directory the owner and mode of one that an export makes itself. */
static int make_private(const struct esc_export_dir *dir, int fd) {
	return fchmod(fd, S_IRWXU) < 0 || fchown(fd, dir->owner.uid, dir->owner.gid) < 0 ? -errno
											 : 0;
}

static void remove_old_copies(const struct esc_export_dir *dir);

/* Takes over what an export without links has left, in place, since it may be bound elsewhere. */
static int convert(const struct esc_export_dir *dir, int fd) {
	struct esc_export_dir former = *dir;
	former.has_links = false;
	ESC_FD(parent) = esc_directory_enter(dir->parent, ".");
	former.parent = parent;
	remove_old_copies(&former);
	int rc = make_private(dir, fd);
	return rc < 0 ? rc : esc_links_begin_conversion(fd);
}

/* Returns 1 if the directory is empty and is not an earlier copy. */
static int check_contents(const struct esc_export_dir *dir, int fd) {
	struct stat status;
	if (fstat(fd, &status) < 0)
		return -errno;
	if (esc_copy_is_unmodified(&status))
		return dir->has_links ? convert(dir, fd) : 0;
	int rc = takes_over(dir, fd) && esc_links_are_in(fd) ? 0 : check_owner(dir, &status);
	if (rc < 0 || dir->has_links)
		return rc < 0 ? rc : esc_links_check(fd);
	ESC_ARENA(arena);
	struct esc_directory entries;
	rc = esc_directory_read(fd, &arena, &entries);
	return rc < 0 ? rc : entries.count ? -ENOTEMPTY : 1;
}

static void adopt(struct esc_export_dir *dir, int *fd) {
	esc_fd_close(&dir->directory);
	dir->directory = *fd;
	*fd = -1;
}

/* Leaves `directory` at -1 if the first copy is to take the place of none, or of an empty one. */
static int claim(struct esc_export_dir *dir) {
	if (is_at(dir->directory, dir->parent, dir->name, AT_SYMLINK_NOFOLLOW))
		return 0;
	esc_fd_close(&dir->directory);
	ESC_FD(fd) = esc_directory_enter(dir->parent, dir->name);
	int rc = check_place(dir, fd);
	if (rc < 0 || (fd < 0 && !dir->has_links))
		return rc;
	if (fd < 0) {
		if (mkdirat(dir->parent, dir->name, S_IRWXU) < 0)
			return errno == EEXIST ? -EAGAIN : -errno;
		fd = esc_directory_enter(dir->parent, dir->name);
		rc = fd < 0 ? fd : check_contents(dir, fd);
		if (rc == 0 && fchown(fd, dir->owner.uid, dir->owner.gid) < 0)
			rc = -errno;
		if (rc < 0) {
			(void)unlinkat(dir->parent, dir->name, AT_REMOVEDIR);
			return rc;
		}
	}
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return -errno;
	if (!is_at(fd, dir->parent, dir->name, AT_SYMLINK_NOFOLLOW))
		return -EAGAIN;
	rc = check_contents(dir, fd);
	if (rc == 0 && takes_over(dir, fd))
		rc = make_private(dir, fd);
	if (rc == 0)
		adopt(dir, &fd);
	return ESC_MIN(rc, 0);
}

/* Copies */

static void discard(const struct esc_export_dir *dir, const char *name, int copy) {
	int rc = esc_directory_remove(copies_parent(dir), name, copy);
	if (rc < 0 && rc != -ENOENT)
		esc_report_warning("cannot remove %s, an old copy of %s: %s", ESC_QUOTE_TEXT(name),
				   ESC_QUOTE_TEXT(dir->path), strerror(-rc));
}

static bool is_unfinished(const struct stat *status) {
	return status->st_uid == geteuid() &&
	       (status->st_mode & (S_ISVTX | ACCESSPERMS)) == ESC_UNFINISHED_MODE;
}

/* A copy's name proves nothing, since others may write to the parent. A copy in use is locked. */
static bool is_abandoned(int copy) {
	struct stat status;
	return fstat(copy, &status) == 0 &&
	       (is_unfinished(&status) || esc_copy_is_unmodified(&status)) &&
	       flock(copy, LOCK_EX | LOCK_NB) == 0;
}

static void remove_old_copies(const struct esc_export_dir *dir) {
	int parent = copies_parent(dir);
	ESC_ARENA(arena);
	struct esc_directory entries;
	(void)esc_directory_read(parent, &arena, &entries);
	struct copy_name prefix = prefix_of(dir);
	for (size_t i = 0; i < entries.count; i++) {
		const char *name = entries.names[i];
		if (!esc_str_starts(esc_str_of(name), prefix.text))
			continue;
		ESC_FD(copy) = esc_directory_enter(parent, name);
		if (copy >= 0 &&
		    (dir->has_links ? !is_at(copy, parent, ESC_DATA_LINK, 0) : is_abandoned(copy)))
			discard(dir, name, copy);
	}
}

/* Returns the descriptor of an empty directory, which is locked. */
static int start_copy(const struct esc_export_dir *dir, struct copy_name *ret_name) {
	unsigned char tag[TAG_BYTES];
	if (getentropy(tag, sizeof(tag)) < 0)
		return -errno;
	*ret_name = prefix_of(dir);
	esc_hex(tag, sizeof(tag), ret_name->text + PREFIX_LEN);
	int parent = copies_parent(dir);
	if (mkdirat(parent, ret_name->text, ESC_UNFINISHED_MODE) < 0)
		return -errno;
	int fd = esc_directory_enter(parent, ret_name->text);
	struct stat status;
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 &&
	    is_unfinished(&status) && status.st_nlink && esc_fd_is_in_memory(fd))
		return fd;
	/* Another export removed or replaced the directory before we locked it. */
	int rc = fd < 0 && fd != -ENOENT ? fd : -EAGAIN;
	esc_fd_close(&fd);
	(void)unlinkat(parent, ret_name->text, AT_REMOVEDIR);
	return rc;
}

static int publish(const struct esc_export_dir *dir, const char *copy) {
	if (dir->has_links)
		return esc_links_point(dir->directory, copy);
	/* Without the flag, it replaces only an empty directory. */
	unsigned flags = dir->directory < 0 ? 0 : RENAME_EXCHANGE;
	if (renameat2(dir->parent, copy, dir->parent, dir->name, flags) == 0)
		return 0;
	return errno == ENOTEMPTY || errno == EEXIST || errno == ENOENT ? -EAGAIN : -errno;
}

static int open_current_copy(const struct esc_export_dir *dir) {
	char name[NAME_MAX + 1] = ".";
	if (dir->has_links &&
	    (readlinkat(dir->directory, ESC_DATA_LINK, name, NAME_MAX) < 0 || strchr(name, '/')))
		return -1;
	return esc_directory_enter(dir->directory, name);
}

static int put(struct esc_export_dir *dir, const struct esc_value *root) {
	int rc = claim(dir);
	if (rc < 0)
		return rc;
	remove_old_copies(dir);
	ESC_FD(current) = open_current_copy(dir);
	if (esc_copy_matches(current, root, dir->owner))
		return dir->has_links ? esc_links_update(dir->directory, current) : 0;

	struct copy_name name;
	ESC_FD(copy) = start_copy(dir, &name);
	if (copy < 0)
		return copy;
	/* A directory that is being converted holds the last values itself. */
	bool converts = current < 0 && esc_links_are_converting(dir->directory);
	rc = esc_copy_write(copy, root, dir->owner, converts ? dir->directory : current);
	if (rc == 0)
		rc = publish(dir, name.text);
	if (rc < 0) {
		discard(dir, name.text, copy);
		return rc;
	}
	if (dir->has_links)
		rc = esc_links_update(dir->directory, copy);
	const struct timespec linger = esc_timespec(current < 0 ? 0 : LINGER);
	nanosleep(&linger, NULL);
	if (dir->has_links) {
		remove_old_copies(dir);
		return rc;
	}
	if (current >= 0)
		discard(dir, name.text, current);
	adopt(dir, &copy);
	return 0;
}

int esc_export_dir_put(struct esc_export_dir *dir, const struct esc_value *root,
		       struct esc_err *err) {
	if (dir->has_links && esc_links_clash(root))
		return esc_fail(
			err, -EINVAL,
			"--links and --watch cannot export a top-level key that is " ESC_DATA_LINK
			" or starts with " ESC_COPY_PREFIX);
	int rc = open_parent(dir, err);
	if (rc < 0)
		return rc;
	struct esc_backoff backoff = { .deadline = esc_clock_monotonic() + TIMEOUT,
				       .longest = ESC_MILLISECOND };
	while ((rc = put(dir, root)) == -EAGAIN && esc_backoff_wait(&backoff))
		continue;
	return rc < 0 ? refuse(dir, rc, err) : 0;
}

void esc_export_dir_clear(struct esc_export_dir *dir) {
	ESC_FD(current) = open_current_copy(dir);
	if (current >= 0) /* `.` is never removed */
		(void)esc_directory_remove(current, ".", current);
}
