#include "core/store/upgrade_lock.h"

#include <fcntl.h>

#include "core/base/arena.h"

/* SQLite's file format fixes the range: its SHARED_FIRST and SHARED_SIZE. */
enum {
	LAST_SHARED_BYTE = 0x40000002 + 510 - 1
};

static int set_lock(int fd, short type) {
	struct flock lock = {
		.l_type = type, .l_whence = SEEK_SET, .l_start = LAST_SHARED_BYTE, .l_len = 1
	};
	return fcntl(fd, F_SETLK, &lock);
}

int esc_upgrade_lock_open(const char *directory, struct esc_err *err) {
	ESC_ARENA(arena);
	const char *path = esc_arena_printf(&arena, "%s/store.db", directory).ptr;
	int fd = arena.exhausted ? -1 : open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot write to the store %s", ESC_QUOTE_TEXT(path));
	esc_upgrade_lock_drop(fd);
	return fd;
}

int esc_upgrade_lock_take(int fd, struct esc_err *err) {
	if (set_lock(fd, F_WRLCK) == 0)
		return 0;
	if (errno != EAGAIN && errno != EACCES)
		return esc_fail_errno(err, "cannot lock the store");
	esc_upgrade_lock_drop(fd); /* a connection that was opened anew has taken the byte back */
	return esc_fail(err, -EBUSY,
			"an older escfs, or another program, has the store open; stop it, or "
			"restart it with this version");
}

void esc_upgrade_lock_drop(int fd) {
	(void)set_lock(fd, F_UNLCK);
}
