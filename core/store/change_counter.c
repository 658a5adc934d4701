#include "core/store/change_counter.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"

struct esc_change_counter_file {
	_Atomic uint64_t latest, confirmed;
};

/* Writes only if the file is new or short, so that a store on a read-only disk can be read. */
static int open_file(const char *path) {
	struct stat status;
	if (stat(path, &status) == 0 &&
	    status.st_size >= (off_t)sizeof(struct esc_change_counter_file))
		return open(path, O_RDONLY | O_CLOEXEC);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	/* Reading a mapped hole raises SIGBUS on a full tmpfs, so allocate the bytes. They start as
	 * 0, which is never a position. */
	int cause = fd < 0 ? errno : posix_fallocate(fd, 0, sizeof(struct esc_change_counter_file));
	if (cause)
		esc_fd_close(&fd);
	errno = cause;
	return fd;
}

int esc_change_counter_open(struct esc_change_counter *counter, const char *directory,
			    struct esc_err *err) {
	char *path;
	if (asprintf(&path, "%s/changes", directory) < 0)
		return esc_fail_memory(err);
	*counter = (struct esc_change_counter){ .path = path };
	ESC_FD(fd) = open_file(path);
	void *file = fd < 0 ? MAP_FAILED
			    : mmap(NULL, sizeof(*counter->file), PROT_READ, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		return esc_fail_errno(err, "cannot open %s", ESC_QUOTE_TEXT(path));
	counter->file = file;
	return 0;
}

void esc_change_counter_close(struct esc_change_counter *counter) {
	if (counter->file)
		munmap((void *)counter->file, sizeof(*counter->file));
	free(counter->path);
	*counter = (struct esc_change_counter){ 0 };
}

bool esc_change_counter_shows(const struct esc_change_counter *counter, uint64_t position) {
	return counter->file->latest == position;
}

int esc_change_counter_set(const struct esc_change_counter *counter, uint64_t position,
			   struct esc_err *err) {
	int fd = open(counter->path, O_WRONLY | O_CLOEXEC);
	if (fd >= 0 && pwrite(fd, &position, sizeof(position), 0) == sizeof(position))
		return fd;
	int rc = esc_fail_errno(err, "cannot write %s", ESC_QUOTE_TEXT(counter->path));
	esc_fd_close(&fd);
	/* Another errno could be mistaken for denied access, or for a missing environment. */
	return rc == -ENOSPC ? rc : -EIO;
}

void esc_change_counter_confirm(int fd, uint64_t position) {
	ssize_t written = pwrite(fd, &position, sizeof(position),
				 offsetof(struct esc_change_counter_file, confirmed));
	(void)written; /* `confirmed` is allowed to lag */
}

uint64_t esc_change_counter_confirmed(const struct esc_change_counter *counter) {
	return counter->file->confirmed;
}

int esc_change_counter_watch(const struct esc_change_counter *counter, struct esc_err *err) {
	int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (fd >= 0 && inotify_add_watch(fd, counter->path, IN_CLOSE_WRITE) >= 0)
		return fd;
	int rc = esc_fail_errno(err, "cannot watch %s with inotify", ESC_QUOTE_TEXT(counter->path));
	esc_fd_close(&fd);
	return rc;
}
