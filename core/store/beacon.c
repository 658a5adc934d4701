#include "core/store/beacon.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "core/base/file.h"

int esc_beacon_open(struct esc_beacon *beacon, const char *directory, struct esc_err *err) {
	char *path;
	if (asprintf(&path, "%s/changes", directory) < 0)
		return esc_fail_memory(err);
	*beacon = (struct esc_beacon){ path, open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600) };
	return beacon->fd < 0 ? esc_fail_errno(err, "cannot open %s", ESC_QUOTE_TEXT(path)) : 0;
}

void esc_beacon_close(struct esc_beacon *beacon) {
	if (beacon->path)
		esc_fd_close(&beacon->fd);
	free(beacon->path);
	beacon->path = NULL;
}

bool esc_beacon_shows(const struct esc_beacon *beacon, uint64_t position) {
	uint64_t shown;
	return pread(beacon->fd, &shown, sizeof(shown), 0) == sizeof(shown) && shown == position;
}

int esc_beacon_set(const struct esc_beacon *beacon, uint64_t position, struct esc_err *err) {
	int fd = open(beacon->path, O_WRONLY | O_CLOEXEC);
	if (fd >= 0 && pwrite(fd, &position, sizeof(position), 0) == sizeof(position))
		return fd;
	int rc = esc_fail_errno(err, "cannot write %s", ESC_QUOTE_TEXT(beacon->path));
	esc_fd_close(&fd);
	return rc;
}

int esc_beacon_watch(const struct esc_beacon *beacon, struct esc_err *err) {
	int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (fd >= 0 && inotify_add_watch(fd, beacon->path, IN_CLOSE_WRITE) >= 0)
		return fd;
	int rc = esc_fail_errno(err, "cannot watch %s with inotify", ESC_QUOTE_TEXT(beacon->path));
	esc_fd_close(&fd);
	return rc;
}
