#include "core/base/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/limits.h"

int esc_thread_open(pid_t tid) {
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d", tid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

const char *esc_status_field(int directory, const char *label, struct esc_arena *arena) {
	ESC_FD(fd) = openat(directory, "status", O_RDONLY | O_CLOEXEC);
	struct esc_str status;
	if (fd < 0 || esc_fd_read(fd, ESC_MIB, arena, &status) < 0)
		return NULL;
	char *field = strstr(status.ptr, label);
	if (!field)
		return NULL;
	field += strlen(label);
	*strchrnul(field, '\n') = '\0';
	return field;
}

bool esc_is_in_our_pid_namespace(pid_t pid) {
	ESC_ARENA(arena);
	ESC_FD(directory) = esc_thread_open(pid);
	const char *ids = esc_status_field(directory, "\nNSpid:\t", &arena);
	return ids && !strchr(ids, '\t');
}

uint64_t esc_process_start(pid_t pid) {
	enum {
		STATE_FIELD = 3,
		START_FIELD = 22,
		STAT_BYTES_MAX = 4096
	};
	ESC_ARENA(arena);
	struct esc_str text;
	if (esc_file_read(esc_arena_printf(&arena, "/proc/%d/stat", pid).ptr, STAT_BYTES_MAX,
			  &arena, &text) < 0)
		return 0;
	/* The command's name, in brackets, may hold spaces. */
	const char *field = strrchr(esc_arena_copy(&arena, text).ptr, ')');
	if (!field || esc_str_starts(esc_str_of(field), ") Z"))
		return 0;
	for (int number = STATE_FIELD; field && number <= START_FIELD; number++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}
