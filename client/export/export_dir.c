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
	STEM_LEN = sizeof(ESC_COPY_PREFIX) - 1 + TAG_DIGITS,
};

/* The prefix, a digest of the directory's name and, so that no one can take it first, a random tag.
 */
struct copy_name {
	char text[STEM_LEN + TAG_DIGITS + 1];
};

static struct copy_name stem_of(const struct esc_export_dir *shelf) {
	struct copy_name name = { ESC_COPY_PREFIX };
	esc_hex(esc_digest_of(esc_str_of(shelf->has_links ? "" : shelf->name)).bytes, TAG_BYTES,
		name.text + strlen(name.text));
	return name;
}

/* Where the copies are made. */
static int home_of(const struct esc_export_dir *shelf) {
	return shelf->has_links ? shelf->directory : shelf->parent;
}

static bool is_at(int fd, int directory, const char *name, int flags) {
	struct stat open, named;
	return fd >= 0 && fstat(fd, &open) == 0 && fstatat(directory, name, &named, flags) == 0 &&
	       open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

static int refuse(const struct esc_export_dir *shelf, int rc, struct esc_err *err) {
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
	return esc_fail(err, rc, "cannot export to %s: %s", ESC_QUOTE_TEXT(shelf->path), reason);
}

static bool is_mount_point(int fd) {
	struct statx status = { 0 };
	(void)statx(fd, "", AT_EMPTY_PATH, 0, &status);
	return status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/* `fd` is the directory, or -ENOENT. */
static int check_place(const struct esc_export_dir *shelf, int fd) {
	if (fd < 0 && fd != -ENOENT)
		return fd;
	if (!esc_fd_is_in_memory(fd < 0 ? shelf->parent : fd))
		return -EMEDIUMTYPE;
	if (fd < 0 || shelf->has_links)
		return 0;
	return is_mount_point(fd) || !esc_fd_is_in_memory(shelf->parent) ? -EXDEV : 0;
}

static int open_parent(struct esc_export_dir *shelf, struct esc_err *err) {
	char head[PATH_MAX], tail[PATH_MAX];
	if (strlen(shelf->path) >= PATH_MAX)
		return refuse(shelf, -ENAMETOOLONG, err);
	(void)snprintf(head, sizeof(head), "%s", shelf->path);
	const char *name = basename(memcpy(tail, head, sizeof(tail))), *parent = dirname(head);
	if (strlen(name) > NAME_MAX)
		return refuse(shelf, -ENAMETOOLONG, err);
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, "/") == 0)
		return esc_fail(err, -EINVAL, "cannot export to %s: give the directory's own name",
				ESC_QUOTE_TEXT(shelf->path));
	memcpy(shelf->name, name, strlen(name) + 1);
	esc_fd_close(&shelf->parent);
	shelf->parent =
		open(parent, (shelf->has_links ? O_PATH : O_RDONLY) | O_DIRECTORY | O_CLOEXEC);
	return shelf->parent < 0 ? esc_fail_errno(err, "cannot open %s", ESC_QUOTE_TEXT(parent))
				 : 0;
}

int esc_export_dir_open(struct esc_export_dir *shelf, struct esc_err *err) {
	int rc = open_parent(shelf, err);
	if (rc < 0)
		return rc;
	ESC_FD(fd) = esc_directory_enter(shelf->parent, shelf->name);
	if (fd >= 0 && !shelf->has_links)
		shelf->has_links = esc_links_are_in(fd) || esc_links_are_converting(fd) ||
				   (!is_mount_point(fd) && esc_directory_is_bound(fd));
	rc = check_place(shelf, fd);
	return rc < 0 ? refuse(shelf, rc, err) : 0;
}

void esc_export_dir_done(struct esc_export_dir *shelf) {
	esc_fd_close(&shelf->parent);
	esc_fd_close(&shelf->directory);
}

/* Claiming the directory */

/* Whoever may write to it could give its readers values of their own. */
static int check_owner(const struct esc_export_dir *shelf, const struct stat *status) {
	return status->st_uid == 0 || status->st_uid == geteuid() ||
			       status->st_uid == shelf->owner.uid
		       ? 0
		       : ESC_WRONG_OWNER;
}

/* Whether a directory with links gets our owner and mode, as one that was replaced would. */
static bool takes_over(const struct esc_export_dir *shelf, int fd) {
	return shelf->has_links && !shelf->keeps_mode && !is_mount_point(fd);
}

/* As a directory that an export makes itself. */
static int make_private(const struct esc_export_dir *shelf, int fd) {
	return fchmod(fd, S_IRWXU) < 0 || fchown(fd, shelf->owner.uid, shelf->owner.gid) < 0
		       ? -errno
		       : 0;
}

static void sweep(const struct esc_export_dir *shelf);

/* Takes over what an export without links has left, in place, since it may be bound elsewhere. */
static int convert(const struct esc_export_dir *shelf, int fd) {
	struct esc_export_dir former = *shelf;
	former.has_links = false;
	ESC_FD(parent) = esc_directory_enter(shelf->parent, ".");
	former.parent = parent;
	sweep(&former);
	int rc = make_private(shelf, fd);
	return rc < 0 ? rc : esc_links_begin_conversion(fd);
}

/* Returns 1 if it is empty, and no copy. */
static int check_contents(const struct esc_export_dir *shelf, int fd) {
	struct stat status;
	if (fstat(fd, &status) < 0)
		return -errno;
	if (esc_copy_is_signed(&status))
		return shelf->has_links ? convert(shelf, fd) : 0;
	int rc = takes_over(shelf, fd) && esc_links_are_in(fd) ? 0 : check_owner(shelf, &status);
	if (rc < 0 || shelf->has_links)
		return rc < 0 ? rc : esc_links_check(fd);
	ESC_ARENA(arena);
	struct esc_directory entries;
	rc = esc_directory_read(fd, &arena, &entries);
	return rc < 0 ? rc : entries.count ? -ENOTEMPTY : 1;
}

static void adopt(struct esc_export_dir *shelf, int *fd) {
	esc_fd_close(&shelf->directory);
	shelf->directory = *fd;
	*fd = -1;
}

/* Leaves `directory` at -1 if the first copy is to take the place of none, or of an empty one. */
static int claim(struct esc_export_dir *shelf) {
	if (is_at(shelf->directory, shelf->parent, shelf->name, AT_SYMLINK_NOFOLLOW))
		return 0;
	esc_fd_close(&shelf->directory);
	ESC_FD(fd) = esc_directory_enter(shelf->parent, shelf->name);
	int rc = check_place(shelf, fd);
	if (rc < 0 || (fd < 0 && !shelf->has_links))
		return rc;
	if (fd < 0) {
		if (mkdirat(shelf->parent, shelf->name, S_IRWXU) < 0)
			return errno == EEXIST ? -EAGAIN : -errno;
		fd = esc_directory_enter(shelf->parent, shelf->name);
		rc = fd < 0 ? fd : check_contents(shelf, fd);
		if (rc == 0 && fchown(fd, shelf->owner.uid, shelf->owner.gid) < 0)
			rc = -errno;
		if (rc < 0) {
			(void)unlinkat(shelf->parent, shelf->name, AT_REMOVEDIR);
			return rc;
		}
	}
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return -errno;
	if (!is_at(fd, shelf->parent, shelf->name, AT_SYMLINK_NOFOLLOW))
		return -EAGAIN;
	rc = check_contents(shelf, fd);
	if (rc == 0 && takes_over(shelf, fd))
		rc = make_private(shelf, fd);
	if (rc == 0)
		adopt(shelf, &fd);
	return ESC_MIN(rc, 0);
}

/* Copies */

static void discard(const struct esc_export_dir *shelf, const char *name, int copy) {
	int rc = esc_directory_remove(home_of(shelf), name, copy);
	if (rc < 0 && rc != -ENOENT)
		esc_report_warning("cannot remove %s, an old copy of %s: %s", ESC_QUOTE_TEXT(name),
				   ESC_QUOTE_TEXT(shelf->path), strerror(-rc));
}

static bool is_unfinished(const struct stat *status) {
	return status->st_uid == geteuid() &&
	       (status->st_mode & (S_ISVTX | ACCESSPERMS)) == ESC_UNFINISHED_MODE;
}

/* Its name proves nothing, as others may write to the parent. One that is in use is locked. */
static bool is_abandoned(int copy) {
	struct stat status;
	return fstat(copy, &status) == 0 &&
	       (is_unfinished(&status) || esc_copy_is_signed(&status)) &&
	       flock(copy, LOCK_EX | LOCK_NB) == 0;
}

/* Removes the copies that are out of use. */
static void sweep(const struct esc_export_dir *shelf) {
	int home = home_of(shelf);
	ESC_ARENA(arena);
	struct esc_directory entries;
	(void)esc_directory_read(home, &arena, &entries);
	struct copy_name stem = stem_of(shelf);
	for (size_t i = 0; i < entries.count; i++) {
		const char *name = entries.names[i];
		if (!esc_str_starts(esc_str_of(name), stem.text))
			continue;
		ESC_FD(copy) = esc_directory_enter(home, name);
		if (copy >= 0 &&
		    (shelf->has_links ? !is_at(copy, home, ESC_DATA_LINK, 0) : is_abandoned(copy)))
			discard(shelf, name, copy);
	}
}

/* Returns the descriptor of an empty directory, which is locked. */
static int start_copy(const struct esc_export_dir *shelf, struct copy_name *ret_name) {
	unsigned char tag[TAG_BYTES];
	if (getentropy(tag, sizeof(tag)) < 0)
		return -errno;
	*ret_name = stem_of(shelf);
	esc_hex(tag, sizeof(tag), ret_name->text + STEM_LEN);
	int home = home_of(shelf);
	if (mkdirat(home, ret_name->text, ESC_UNFINISHED_MODE) < 0)
		return -errno;
	int fd = esc_directory_enter(home, ret_name->text);
	struct stat status;
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 &&
	    is_unfinished(&status) && status.st_nlink && esc_fd_is_in_memory(fd))
		return fd;
	/* It was swept away, or replaced, before we had it. */
	int rc = fd < 0 && fd != -ENOENT ? fd : -EAGAIN;
	esc_fd_close(&fd);
	(void)unlinkat(home, ret_name->text, AT_REMOVEDIR);
	return rc;
}

static int publish(const struct esc_export_dir *shelf, const char *copy) {
	if (shelf->has_links)
		return esc_links_point(shelf->directory, copy);
	/* Without the flag, it replaces only an empty directory. */
	unsigned flags = shelf->directory < 0 ? 0 : RENAME_EXCHANGE;
	if (renameat2(shelf->parent, copy, shelf->parent, shelf->name, flags) == 0)
		return 0;
	return errno == ENOTEMPTY || errno == EEXIST || errno == ENOENT ? -EAGAIN : -errno;
}

static int open_present(const struct esc_export_dir *shelf) {
	char name[NAME_MAX + 1] = ".";
	if (shelf->has_links &&
	    (readlinkat(shelf->directory, ESC_DATA_LINK, name, NAME_MAX) < 0 || strchr(name, '/')))
		return -1;
	return esc_directory_enter(shelf->directory, name);
}

static int put(struct esc_export_dir *shelf, const struct esc_value *root) {
	int rc = claim(shelf);
	if (rc < 0)
		return rc;
	sweep(shelf);
	ESC_FD(present) = open_present(shelf);
	if (esc_copy_matches(present, root, shelf->owner))
		return shelf->has_links ? esc_links_update(shelf->directory, present) : 0;

	struct copy_name name;
	ESC_FD(copy) = start_copy(shelf, &name);
	if (copy < 0)
		return copy;
	/* A directory that is being converted holds the last values itself. */
	bool converts = present < 0 && esc_links_are_converting(shelf->directory);
	rc = esc_copy_write(copy, root, shelf->owner, converts ? shelf->directory : present);
	if (rc == 0)
		rc = publish(shelf, name.text);
	if (rc < 0) {
		discard(shelf, name.text, copy);
		return rc;
	}
	if (shelf->has_links)
		rc = esc_links_update(shelf->directory, copy);
	const struct timespec linger = esc_timespec(present < 0 ? 0 : LINGER);
	nanosleep(&linger, NULL);
	if (shelf->has_links) {
		sweep(shelf);
		return rc;
	}
	if (present >= 0)
		discard(shelf, name.text, present);
	adopt(shelf, &copy);
	return 0;
}

int esc_export_dir_put(struct esc_export_dir *shelf, const struct esc_value *root,
		       struct esc_err *err) {
	if (shelf->has_links && esc_links_clash(root))
		return esc_fail(
			err, -EINVAL,
			"--links and --watch cannot export a top-level key that is " ESC_DATA_LINK
			" or starts with " ESC_COPY_PREFIX);
	int rc = open_parent(shelf, err);
	if (rc < 0)
		return rc;
	struct esc_backoff backoff = { .deadline = esc_clock_steady() + TIMEOUT,
				       .longest = ESC_MILLISECOND };
	while ((rc = put(shelf, root)) == -EAGAIN && esc_backoff_wait(&backoff))
		continue;
	return rc < 0 ? refuse(shelf, rc, err) : 0;
}

void esc_export_dir_clear(struct esc_export_dir *shelf) {
	ESC_FD(present) = open_present(shelf);
	if (present >= 0) /* `.` is never removed */
		(void)esc_directory_remove(present, ".", present);
}
