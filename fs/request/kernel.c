#include "fs/request/kernel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/limits.h"

enum {
	/* The first version with openat2(), which cache/inotify.c needs. */
	MAJOR_MIN = 5,
	MINOR_MIN = 6,
	/* The kernel raises a shorter time-out to this. */
	TIMEOUT_SECONDS_MIN = 15,
};

int esc_kernel_check(struct esc_err *err) {
	struct utsname system;
	if (uname(&system) < 0)
		return esc_fail_errno(err, "cannot learn the kernel's version");
	char *rest;
	long major = strtol(system.release, &rest, 10);
	long minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
	if (major > MAJOR_MIN || (major == MAJOR_MIN && minor >= MINOR_MIN))
		return 0;
	return esc_fail(err, -ENOSYS, "a mount needs Linux %d.%d or later, and this is %s",
			MAJOR_MIN, MINOR_MIN, system.release);
}

/* 0 where the kernel has no such setting. */
static uint32_t read_sysctl(const char *path) {
	ESC_ARENA(arena);
	struct esc_str text;
	uint32_t number;
	return esc_file_read(path, ESC_MIB, &arena, &text) == 0 &&
			       esc_str_to_u32(esc_str_trim(text), &number)
		       ? number
		       : 0;
}

int64_t esc_kernel_request_timeout(void) {
	uint32_t usual = read_sysctl("/proc/sys/fs/fuse/default_request_timeout");
	uint32_t most = read_sysctl("/proc/sys/fs/fuse/max_request_timeout");
	uint32_t seconds = usual && most ? ESC_MIN(usual, most) : ESC_MAX(usual, most);
	return seconds ? ESC_MAX(seconds, TIMEOUT_SECONDS_MIN) * ESC_SECOND : 0;
}

dev_t esc_device_of(int directory, const char *path) {
	struct statx status;
	if (statx(directory, path, AT_STATX_DONT_SYNC | AT_EMPTY_PATH, 0, &status) < 0)
		return 0;
	return makedev(status.stx_dev_major, status.stx_dev_minor);
}
