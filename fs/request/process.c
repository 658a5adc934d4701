#include "fs/request/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/limits.h"

enum {
	/* Of /proc/PID/stat, counting from 1. */
	NAME_FIELD = 2,
	PARENT_FIELD = 4,
	FLAGS_FIELD = 9,
	EXIT_CODE_FIELD = 52,
	IS_EXITING = 0x4,

	PROCESSES_MAX = 1000,
	READS_MAX = 100,
};

bool esc_has_fatal_signal(pid_t tid) {
	/* The kernel shows any other fatal signal as SIGKILL. */
	static const int ending[] = { SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM };
	ESC_ARENA(arena);
	ESC_FD(directory) = esc_thread_open(tid);
	const char *own = esc_status_field(directory, "\nSigPnd:", &arena);
	const char *shared = esc_status_field(directory, "\nShdPnd:", &arena);
	const char *blocked = esc_status_field(directory, "\nSigBlk:", &arena);
	if (!own || !shared || !blocked)
		return true;
	uint64_t pending = (strtoull(own, NULL, 16) | strtoull(shared, NULL, 16)) &
			   ~strtoull(blocked, NULL, 16);
	for (size_t i = 0; i < ESC_COUNT(ending); i++)
		if (pending >> (ending[i] - 1) & 1)
			return true;
	return false;
}

static unsigned long stat_field(const char *stat, int number) {
	const char *at = strrchr(stat, ')'); /* the name may hold anything */
	for (int field = NAME_FIELD; at && field < number; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoul(at, NULL, 10) : 0;
}

/* Empty if the thread is gone. */
static struct esc_str read_proc(pid_t tid, const char *name, struct esc_arena *arena) {
	const char *path = esc_arena_printf(arena, "/proc/%d/task/%d/%s", tid, tid, name).ptr;
	struct esc_str text;
	return esc_file_read(path, ESC_MIB, arena, &text) < 0 ? ESC_STR("") : text;
}

int esc_exit_status(pid_t tid) {
	ESC_ARENA(arena);
	const char *stat = read_proc(tid, "stat", &arena).ptr;
	return stat_field(stat, FLAGS_FIELD) & IS_EXITING ? (int)stat_field(stat, EXIT_CODE_FIELD)
							  : 0;
}

pid_t esc_parent_of(pid_t pid) {
	ESC_ARENA(arena);
	return (pid_t)stat_field(read_proc(pid, "stat", &arena).ptr, PARENT_FIELD);
}

static bool is_among(struct esc_str word, const char *names) {
	for (struct esc_str rest = esc_str_of(names), name; rest.len;) {
		esc_str_cut(rest, '|', &name, &rest);
		if (esc_str_eq(word, name))
			return true;
	}
	return false;
}

bool esc_runs_program(pid_t pid, const char *names) {
	ESC_ARENA(arena);
	struct esc_str name = esc_str_trim(read_proc(pid, "comm", &arena));
	if (is_among(name, "busybox|coreutils|toybox")) {
		struct esc_str arguments;
		esc_str_cut(read_proc(pid, "cmdline", &arena), '\0', &name, &arguments);
		esc_str_cut(arguments, '\0', &name, &arguments);
	}
	return is_among(name, names);
}

struct search {
	dev_t device;
	ino_t ino;
	struct esc_arena *arena;
	pid_t *family; /* the opener, then its descendants as they are found */
	size_t count;
};

struct process_link {
	pid_t pid, parent;
};

static void close_directory(DIR **directory) {
	if (*directory)
		closedir(*directory);
}

static bool is_the_file(const struct search *search, int descriptors, const char *name) {
	struct stat link;
	struct statx file;
	return fstatat(descriptors, name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
	       S_ISLNK(link.st_mode) && link.st_mode & S_IWUSR &&
	       statx(descriptors, name, AT_STATX_DONT_SYNC, STATX_INO, &file) == 0 &&
	       makedev(file.stx_dev_major, file.stx_dev_minor) == search->device &&
	       file.stx_ino == search->ino;
}

static bool may_hold(const struct search *search, pid_t pid) {
	ESC_AUTO(close_directory)
	DIR *descriptors = opendir(esc_arena_printf(search->arena, "/proc/%d/fd", pid).ptr);
	if (!descriptors)
		return errno != ENOENT && errno != ESRCH;
	for (const struct dirent *entry; (entry = readdir(descriptors));)
		if (is_the_file(search, dirfd(descriptors), entry->d_name))
			return true;
	return false;
}

static void add_children(struct search *search, pid_t pid) {
	struct esc_arena *arena = search->arena;
	const char *path = esc_arena_printf(arena, "/proc/%d/task", pid).ptr;
	ESC_AUTO(close_directory) DIR *threads = opendir(path);
	for (const struct dirent *thread; threads && (thread = readdir(threads));) {
		struct esc_str list;
		if (esc_file_read(
			    esc_arena_printf(arena, "%s/%s/children", path, thread->d_name).ptr,
			    ESC_MIB, arena, &list) < 0)
			continue;
		char *at = (char *)list.ptr;
		for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
			ESC_APPEND(arena, search->family, search->count, child);
	}
}

/* For a kernel without CONFIG_PROC_CHILDREN. Returns how many processes there are, or 0. */
static size_t list_processes(struct esc_arena *arena, struct process_link **ret) {
	size_t count = 0;
	ESC_AUTO(close_directory) DIR *all = opendir("/proc");
	for (const struct dirent *entry; all && (entry = readdir(all));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0)
			ESC_APPEND(
				arena, *ret, count,
				(struct process_link){ .pid = pid, .parent = esc_parent_of(pid) });
	}
	return count;
}

bool esc_is_last_close(pid_t opener, pid_t closer, dev_t device, ino_t ino) {
	ESC_ARENA(arena);
	struct search search = { .device = device, .ino = ino, .arena = &arena };
	ESC_APPEND(&arena, search.family, search.count, opener);
	struct process_link *all = NULL;
	bool lists_children = access("/proc/thread-self/children", F_OK) == 0;
	size_t all_count = lists_children ? 0 : list_processes(&arena, &all);
	if (!lists_children && !all_count)
		return false;
	bool is_family = false;
	for (size_t i = 0; i < search.count; i++) {
		if (i == PROCESSES_MAX || may_hold(&search, search.family[i]))
			return false;
		is_family |= search.family[i] == closer;
		if (lists_children)
			add_children(&search, search.family[i]);
		for (size_t k = 0; all && k < all_count; k++)
			if (all[k].parent == search.family[i])
				ESC_APPEND(&arena, search.family, search.count, all[k].pid);
	}
	return is_family && !arena.exhausted;
}

bool esc_may_be_adding_watch(pid_t tid) {
	ESC_ARENA(arena);
	const char *path = esc_arena_printf(&arena, "/proc/%d/syscall", tid).ptr;
	struct esc_str call;
	/* The file reads "running" until the caller has gone to sleep on its request. */
	for (int reads = 0; reads < READS_MAX && esc_file_read(path, ESC_MIB, &arena, &call) == 0;
	     reads++, sched_yield()) {
		long number = strtol(call.ptr, NULL, 10);
		if (esc_is_digit(call.ptr[0]))
			return number == SYS_inotify_add_watch || number == SYS_fanotify_mark;
	}
	return true;
}
