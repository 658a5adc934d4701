#include "core/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	UNSIZED_START = 4096
};

void esc_fd_close(int *fd) {
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

int esc_fd_read(int fd, size_t limit, struct esc_arena *arena, struct esc_str *ret) {
	struct stat status;
	if (fstat(fd, &status) < 0)
		return esc_negative(-errno);
	/* The size is only a hint, since pipes have none and files grow. The spare byte lets read()
	 * report the end of the file without a larger buffer. */
	size_t capacity = status.st_size > 0 ? (size_t)ESC_MIN((uint64_t)status.st_size, limit) + 1
					     : UNSIZED_START;
	char *bytes = esc_arena_chars(arena, capacity);
	size_t len = 0;
	while (bytes) {
		ssize_t count = read(fd, bytes + len, capacity - len);
		if (count < 0 && errno == EINTR)
			continue;
		if (count < 0)
			return esc_negative(-errno);
		if (count == 0) {
			bytes[len] = '\0';
			*ret = (struct esc_str){ bytes, len };
			return 0;
		}
		len += (size_t)count;
		if (len > limit)
			return -EFBIG;
		if (len == capacity) {
			capacity = ESC_MIN(2 * capacity, limit + 1);
			char *larger = esc_arena_chars(arena, capacity);
			bytes = larger ? memcpy(larger, bytes, len) : NULL;
		}
	}
	return -ENOMEM;
}

void esc_fd_drain(int fd) {
	char room[4096];
	while (read(fd, room, sizeof(room)) > 0)
		continue;
}

int esc_fd_write(int fd, struct esc_str bytes) {
	while (bytes.len) {
		ssize_t count = write(fd, bytes.ptr, bytes.len);
		if (count < 0 && errno != EINTR)
			return esc_negative(-errno);
		if (count > 0)
			bytes = esc_str_from(bytes, (size_t)count);
	}
	return 0;
}

int esc_file_read(const char *path, size_t limit, struct esc_arena *arena, struct esc_str *ret) {
	ESC_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? esc_negative(-errno) : esc_fd_read(fd, limit, arena, ret);
}

int esc_dir_sync(const char *path, struct esc_err *err) {
	ESC_FD(fd) = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || fsync(fd) < 0)
		return esc_fail_errno(err, "cannot flush %s", ESC_QUOTE_TEXT(path));
	return 0;
}

int esc_dir_make(const char *path, struct esc_err *err) {
	struct stat status;
	if (stat(path, &status) == 0) {
		if (S_ISDIR(status.st_mode))
			return 0;
		return esc_fail(err, -ENOTDIR, "%s is not a directory", ESC_QUOTE_TEXT(path));
	}
	if (errno != ENOENT)
		return esc_fail_errno(err, "cannot use %s", ESC_QUOTE_TEXT(path));

	ESC_ARENA(arena);
	const char *parent = dirname((char *)esc_arena_copy(&arena, esc_str_of(path)).ptr);
	if (arena.exhausted)
		return esc_fail_memory(err);
	int rc = strcmp(parent, path) == 0 ? 0 : esc_dir_make(parent, err);
	if (rc < 0)
		return rc;
	if (mkdir(path, 0700) < 0 && errno != EEXIST)
		return esc_fail_errno(err, "cannot create %s", ESC_QUOTE_TEXT(path));
	return esc_dir_sync(parent, err);
}

int esc_dir_is_empty(const char *path) {
	DIR *dir = opendir(path);
	if (!dir)
		return esc_negative(-errno);
	const struct dirent *entry;
	do
		entry = readdir(dir);
	while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
	bool empty = !entry;
	closedir(dir);
	return empty;
}

bool esc_fd_is_in_memory(int fd) {
	struct statfs system;
	return fstatfs(fd, &system) == 0 &&
	       (system.f_type == TMPFS_MAGIC || (uint32_t)system.f_type == RAMFS_MAGIC);
}
