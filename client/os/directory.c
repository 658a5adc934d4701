/* Lists and removes directories through descriptors. */
#include "client/os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"

enum {
	DEPTH_MAX = 512 /* more than any value has */
};

static int compare_names(const void *left, const void *right) {
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int esc_directory_read(int directory, struct esc_arena *arena, struct esc_directory *ret) {
	*ret = (struct esc_directory){ 0 };
	int fd = fcntl(directory, F_DUPFD_CLOEXEC, 0);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	if (!listing) {
		int rc = esc_negative(-errno);
		esc_fd_close(&fd);
		return rc;
	}
	rewinddir(listing);
	for (const struct dirent *entry; errno = 0, (entry = readdir(listing));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			ESC_APPEND(arena, ret->names, ret->count,
				   esc_arena_copy(arena, esc_str_of(entry->d_name)).ptr);
	int rc = arena->exhausted ? -ENOMEM : -errno;
	closedir(listing);
	if (ret->count)
		qsort((void *)ret->names, ret->count, sizeof(*ret->names), compare_names);
	return rc;
}

int esc_directory_enter(int directory, const char *name) {
	int fd = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? esc_negative(-errno) : fd;
}

int esc_directory_reclaim(int directory, const char *name) {
	int fd = esc_directory_enter(directory, name);
	return fd == -EACCES && fchmodat(directory, name, ESC_UNFINISHED_MODE,
					 AT_SYMLINK_NOFOLLOW) == 0
		       ? esc_directory_enter(directory, name)
		       : fd;
}

static int remove_directory(int directory, const char *name, int inner, unsigned depth) {
	struct statx status;
	if (statx(inner, "", AT_EMPTY_PATH, 0, &status) < 0)
		return -errno;
	if (status.stx_attributes & STATX_ATTR_MOUNT_ROOT || depth > DEPTH_MAX)
		return -EBUSY;
	if (fchown(inner, geteuid(), (gid_t)-1) < 0 || fchmod(inner, ESC_UNFINISHED_MODE) < 0)
		return -errno;
	ESC_ARENA(arena);
	struct esc_directory entries;
	int rc = esc_directory_read(inner, &arena, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		const char *child = entries.names[i];
		if (unlinkat(inner, child, 0) == 0)
			continue;
		ESC_FD(fd) = esc_directory_reclaim(inner, child);
		int removed = fd < 0 ? fd : remove_directory(inner, child, fd, depth + 1);
		rc = rc < 0 ? rc : removed;
	}
	return rc == 0 && unlinkat(directory, name, AT_REMOVEDIR) < 0 ? -errno : rc;
}

int esc_directory_remove(int directory, const char *name, int inner) {
	return remove_directory(directory, name, inner, 0);
}
