/* Searches every mount namespace for a bind mount of a directory. */

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "client/os/files.h"
#include "core/base/buf.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/map.h"

enum {
	TABLE_BYTES_MAX = 16 * ESC_MIB,
	FIELDS_BEFORE_DEVICE = 2, /* see proc_pid_mountinfo(5) */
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
	return esc_buf_to_arena(&text, arena).ptr;
}

struct mount {
	const char *device, *root, *point; /* `root` is a path within the file system */
};

static struct esc_str read_table(const char *pid, struct esc_arena *arena) {
	struct esc_str table;
	const char *path = esc_arena_printf(arena, "/proc/%s/mountinfo", pid).ptr;
	return esc_file_read(path, TABLE_BYTES_MAX, arena, &table) < 0 ? ESC_STR("") : table;
}

static struct mount next_mount(struct esc_str *table, struct esc_arena *arena) {
	struct esc_str line;
	esc_str_cut(*table, '\n', &line, table);
	for (size_t i = 0; i < FIELDS_BEFORE_DEVICE; i++)
		esc_str_cut(line, ' ', &(struct esc_str){ 0 }, &line);
	struct mount mount;
	mount.device = next_field(&line, arena);
	mount.root = next_field(&line, arena);
	mount.point = next_field(&line, arena);
	return mount;
}

static const char *as_prefix(const char *path) {
	return strcmp(path, "/") == 0 ? "" : path;
}

/* The device and root that a bind mount of the directory has in any mount table. */
static bool describe_bind(int directory, struct esc_arena *arena, struct mount *ret) {
	char path[PATH_MAX];
	struct stat status;
	if (fstat(directory, &status) < 0 ||
	    !realpath(esc_arena_printf(arena, "/proc/self/fd/%d", directory).ptr, path))
		return false;
	*ret = (struct mount){ .device = esc_arena_printf(arena, "%u:%u", major(status.st_dev),
							  minor(status.st_dev))
						 .ptr };
	size_t longest = 0;
	for (struct esc_str table = read_table("self", arena); table.len;) {
		struct mount mount = next_mount(&table, arena);
		size_t len = strlen(as_prefix(mount.point));
		if (len < longest || strcmp(mount.device, ret->device) != 0 ||
		    strncmp(path, mount.point, len) != 0 || path[len] != '/')
			continue;
		longest = len;
		ret->root = esc_arena_printf(arena, "%s%s", as_prefix(mount.root), path + len).ptr;
	}
	return ret->root != NULL;
}

static bool is_bound_for(const char *pid, const struct mount *bind) {
	ESC_ARENA(arena);
	for (struct esc_str table = read_table(pid, &arena); table.len;) {
		struct mount mount = next_mount(&table, &arena);
		if (strcmp(mount.device, bind->device) == 0 && strcmp(mount.root, bind->root) == 0)
			return true;
	}
	return false;
}

bool esc_directory_is_bound(int directory) {
	ESC_FD(proc) = esc_directory_enter(AT_FDCWD, "/proc");
	ESC_ARENA(arena);
	ESC_AUTO(esc_map_done) struct esc_map namespaces = { 0 };
	struct esc_directory processes;
	struct mount bind;
	if (!describe_bind(directory, &arena, &bind) ||
	    esc_directory_read(proc, &arena, &processes) < 0)
		return false;
	for (size_t i = 0; i < processes.count; i++) {
		const char *pid = processes.names[i];
		if (!esc_is_digit(pid[0]))
			continue;
		/* Another user's process hides its namespace, but not its mount table. */
		struct stat namespace;
		if (fstatat(proc, esc_arena_printf(&arena, "%s/ns/mnt", pid).ptr, &namespace, 0) ==
		    0) {
			struct esc_str key =
				esc_arena_printf(&arena, "%ju", (uintmax_t) namespace.st_ino);
			if (esc_map_get(&namespaces, key))
				continue;
			(void)esc_map_put(&namespaces, key, &namespaces);
		}
		if (is_bound_for(pid, &bind))
			return true;
	}
	return false;
}
