#include "client/cli/follow/bound.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "client/cli/directory.h"
#include "core/base/buf.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/map.h"

enum {
	TABLE_BYTES_MAX = 16 * ESC_MIB,
	FIELDS_BEFORE_ROOT = 3, /* see proc_pid_mountinfo(5) */
};

/* The next field of a line, in which white space and backslashes are written in octal. */
static const char *next_field(struct esc_str *line, struct esc_arena *arena) {
	struct esc_str field;
	esc_str_cut(*line, ' ', &field, line);
	ESC_BUF(text);
	for (size_t i = 0; i < field.len; i++) {
		const char *at = field.ptr + i;
		bool is_escape = at[0] == '\\' && i + 3 < field.len;
		esc_buf_putc(&text,
			     (char)(is_escape ? (at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)
					      : at[0]));
		i += is_escape ? 3 : 0;
	}
	return esc_buf_keep(&text, arena).ptr;
}

/* Only a mount whose root has the name is looked at, since another may hang. */
static bool is_bound_for(const char *pid, const struct stat *directory, const char *name) {
	ESC_ARENA(arena);
	struct esc_str table, line;
	if (esc_file_read(esc_arena_printf(&arena, "/proc/%s/mountinfo", pid).ptr, TABLE_BYTES_MAX,
			  &arena, &table) < 0)
		return false;
	while (table.len) {
		esc_str_cut(table, '\n', &line, &table);
		for (size_t i = 0; i < FIELDS_BEFORE_ROOT; i++)
			esc_str_cut(line, ' ', &(struct esc_str){ 0 }, &line);
		const char *slash = strrchr(next_field(&line, &arena), '/');
		if (!slash || strcmp(slash + 1, name) != 0)
			continue;
		struct stat status;
		const char *point =
			esc_arena_printf(&arena, "/proc/%s/root%s", pid, next_field(&line, &arena))
				.ptr;
		if (stat(point, &status) == 0 && status.st_dev == directory->st_dev &&
		    status.st_ino == directory->st_ino)
			return true;
	}
	return false;
}

bool esc_directory_is_bound(int directory, const char *name) {
	ESC_FD(proc) = esc_directory_enter(AT_FDCWD, "/proc");
	ESC_ARENA(arena);
	ESC_AUTO(esc_map_done) struct esc_map namespaces = { 0 };
	struct esc_directory processes;
	struct stat status;
	if (fstat(directory, &status) < 0 || esc_directory_read(proc, &arena, &processes) < 0)
		return false;
	for (size_t i = 0; i < processes.count; i++) {
		const char *pid = processes.names[i];
		struct stat namespace;
		if (!esc_is_digit(pid[0]) ||
		    fstatat(proc, esc_arena_printf(&arena, "%s/ns/mnt", pid).ptr, &namespace, 0) <
			    0)
			continue;
		struct esc_str key = esc_arena_printf(&arena, "%ju", (uintmax_t) namespace.st_ino);
		if (esc_map_get(&namespaces, key))
			continue;
		if (is_bound_for(pid, &status, name))
			return true;
		(void)esc_map_put(&namespaces, key, &namespaces);
	}
	return false;
}
