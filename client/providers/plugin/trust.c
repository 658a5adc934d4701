/* The path is resolved a step at a time, as the kernel will. Once every step is known to be out of
 * others' reach, nobody else can change the outcome between the check and the run. */
#include "client/providers/plugin/trust.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/arena.h"
#include "core/model/user.h"

enum {
	LINKS_MAX = 40 /* as in the kernel */
};

static int check_step(const char *path, struct stat *ret, struct esc_err *err) {
	if (lstat(path, ret) < 0)
		return esc_fail_errno(err, "cannot use %s", ESC_QUOTE_TEXT(path));
	if (ret->st_uid != 0 && ret->st_uid != geteuid())
		return esc_fail(err, -EPERM, "unsafe: %s is owned by %s", ESC_QUOTE_TEXT(path),
				esc_user_name(ret->st_uid).text);
	/* In a sticky folder only its owner can replace an entry; the next step checks who. */
	if (S_ISLNK(ret->st_mode) || (S_ISDIR(ret->st_mode) && ret->st_mode & S_ISVTX))
		return 0;
	/* With an ACL the group's bits are its mask, which bounds every named user and group. */
	if (ret->st_mode & (S_IWGRP | S_IWOTH))
		return esc_fail(err, -EPERM, "unsafe: %s is writable by %s", ESC_QUOTE_TEXT(path),
				ret->st_mode & S_IWOTH ? "everyone"
						       : "its group, or through an ACL");
	return 0;
}

/* `folder` holds no link, and is empty for the root. */
static struct esc_str parent_of(struct esc_str folder) {
	while (folder.len && folder.ptr[--folder.len] != '/')
		;
	return folder;
}

int esc_trust_check(const char *path, struct esc_err *err) {
	ESC_ARENA(arena);
	struct stat status;
	struct esc_str reached = ESC_STR(""), rest = esc_str_of(path), name;
	int links = 0, rc = check_step("/", &status, err);
	while (rc == 0 && rest.len) {
		esc_str_cut(rest, '/', &name, &rest);
		if (esc_str_is(name, ".."))
			reached = parent_of(reached);
		if (!name.len || esc_str_is(name, ".") || esc_str_is(name, ".."))
			continue;
		struct esc_str step = esc_arena_printf(&arena, "%.*s/%.*s", (int)reached.len,
						       reached.ptr, (int)name.len, name.ptr);
		rc = check_step(step.ptr, &status, err);
		if (rc < 0 || !S_ISLNK(status.st_mode)) {
			reached = step;
			continue;
		}
		char target[PATH_MAX];
		ssize_t len = readlink(step.ptr, target, sizeof(target));
		if (len <= 0)
			return esc_fail_errno(err, "cannot follow %s", ESC_QUOTE(step));
		if (++links > LINKS_MAX)
			return esc_fail(err, -ELOOP, "%s is a loop of links", ESC_QUOTE(step));
		if (target[0] == '/')
			reached.len = 0;
		rest = esc_arena_printf(&arena, "%.*s/%.*s", (int)len, target, (int)rest.len,
					rest.len ? rest.ptr : "");
	}
	if (arena.exhausted)
		return esc_fail_memory(err);
	if (rc == 0 &&
	    (!S_ISREG(status.st_mode) || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0))
		return esc_fail(err, -EACCES, "%s is not an executable file", ESC_QUOTE_TEXT(path));
	return rc;
}
