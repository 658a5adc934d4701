/* Reads a live mount's store and options from the command line of its worker. */

#include <jansson.h>
#include <sys/stat.h>

#include "client/cli/mount/helper.h"
#include "client/config/settings.h"
#include "core/base/file.h"
#include "fs/daemon/mountpoint.h"

/* The strings of /proc/PID/NAME; none if it cannot be read. */
static struct esc_str strings_of(long long pid, const char *name, struct esc_arena *arena) {
	struct esc_str strings;
	const char *path = esc_arena_printf(arena, "/proc/%lld/%s", pid, name).ptr;
	return esc_file_read(path, ESC_MIB, arena, &strings) < 0 ? ESC_STR("") : strings;
}

static const char *config_of(long long pid, struct esc_arena *arena) {
	for (struct esc_str rest = strings_of(pid, "environ", arena), entry; rest.len;) {
		esc_str_cut(rest, '\0', &entry, &rest);
		if (esc_str_starts(entry, ESC_CONFIG_VARIABLE "="))
			return entry.ptr + strlen(ESC_CONFIG_VARIABLE "=");
	}
	return NULL;
}

/* A worker's command line is the same in every version. */
static int read_worker(long long pid, const char *directory, struct esc_arena *arena,
		       struct esc_mount_info *ret, struct esc_err *err) {
	*ret = (struct esc_mount_info){ .config = config_of(pid, arena),
					.options = esc_mount_defaults() };
	bool is_its_worker = false;
	struct esc_str rest = strings_of(pid, "cmdline", arena), word;
	for (struct esc_str before = { 0 }; rest.len; before = word) {
		esc_str_cut(rest, '\0', &word, &rest);
		is_its_worker |= esc_str_is(before, directory) && esc_str_is(word, "--worker");
		if (is_its_worker && esc_str_is(before, "--store"))
			ret->store = word.ptr;
		if (is_its_worker && esc_str_is(before, "-o") &&
		    esc_mount_options_parse(&ret->options, word.ptr, ESC_AT_MOUNT, err) < 0)
			return -EINVAL;
	}
	return ret->store
		       ? 0
		       : esc_fail(err, -ESRCH,
				  "the mount on %s has no worker, or one in another pid namespace",
				  ESC_QUOTE_TEXT(directory));
}

int esc_mount_info_find(const char *directory, struct esc_arena *arena, struct esc_mount_info *ret,
			struct esc_err *err) {
	char path[PATH_MAX];
	struct esc_str text;
	int rc = esc_mountpoint_status(directory, path, arena, &text, err);
	if (rc != 0)
		return rc;
	json_auto_t *status = json_loadb(text.ptr, text.len, 0, NULL);
	return read_worker(json_integer_value(json_object_get(status, "worker_pid")), path, arena,
			   ret, err);
}

static bool is_same_place(const char *a, const char *b) {
	struct stat first, second;
	return !a || !b || strcmp(a, b) == 0 ||
	       (stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
		first.st_ino == second.st_ino);
}

bool esc_mount_info_matches(const struct esc_mount_info *info, const char *store,
			    const char *config, const struct esc_mount_options *options) {
	const struct esc_mount_options *has = &info->options;
	return is_same_place(info->store, store) && is_same_place(info->config, config) &&
	       has->allow_other == options->allow_other &&
	       has->is_read_only == options->is_read_only &&
	       strcmp(has->root, options->root) == 0 && has->has_uid == options->has_uid &&
	       has->uid == options->uid && has->gid == options->gid;
}
