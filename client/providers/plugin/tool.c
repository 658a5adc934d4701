/* Runs a provider's program, once it is known that no other user can have replaced it. */
#include "client/providers/plugin/plugin.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/providers/common/redactor.h"
#include "core/model/user.h"

enum {
	WHOLE_REASON_BYTES_MAX = 480,
	LINKS_MAX = 40, /* as in the kernel */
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

/* Succeeds if the absolute path leads to an executable file, and nobody but root and this process's
 * user can change that file or where the path leads. The path is resolved a step at a time, as the
 * kernel will resolve it. If no step is in others' reach, nobody can swap the program between the
 * check and the run. */
static int check_executable(const char *path, struct esc_err *err) {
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

/* Keeps the first and last lines of a long error: a stack trace has its message at one end. */
static void abridge(struct esc_buf *reason, const struct esc_exit *exit) {
	struct esc_str text = esc_str_trim(exit->errors), first, rest;
	if (text.len <= WHOLE_REASON_BYTES_MAX || !esc_str_cut(text, '\n', &first, &rest)) {
		esc_buf_add(reason, text);
		return;
	}
	const char *last = memrchr(text.ptr, '\n', text.len);
	esc_buf_add(reason, first);
	esc_buf_puts(reason, " ...");
	if (!exit->errors_are_cut)
		esc_buf_add(reason, esc_str_from(text, (size_t)(last - text.ptr)));
}

static void set_vendor_error(const struct esc_invocation *call, const struct esc_tool *tool,
			     const struct esc_exit *exit, struct esc_err *err) {
	ESC_BUF(reason);
	abridge(&reason, exit);
	ESC_REDACTOR(redactor, esc_buf_str(&reason));
	esc_redactor_add(&redactor, tool->credential);
	if (reason.len)
		(void)esc_redactor_set_vendor_error(&redactor, call, 0, err);
}

int esc_tool_run(const struct esc_invocation *call, const struct esc_tool *tool,
		 struct esc_str *ret_output, struct esc_err *err) {
	const char *path = tool->process.arguments[0];
	int rc = call->arena->exhausted ? esc_fail_memory(err) : check_executable(path, err);
	if (rc < 0)
		return rc;
	struct esc_exit exit;
	struct esc_err failure = { 0 };
	rc = esc_process_run(&tool->process, call->arena, &exit, &failure);
	if (rc == 0 && exit.status == 0) {
		*ret_output = exit.output;
		return 0;
	}
	set_vendor_error(call, tool, &exit, err);
	if (rc < 0)
		return esc_fail(err, rc == -ETIMEDOUT ? ESC_OUTAGE : rc, "%s %s",
				ESC_QUOTE_TEXT(path), failure.msg);
	if (WIFSIGNALED(exit.status))
		return esc_fail(err, ESC_OUTAGE, "%s was killed by signal %d", ESC_QUOTE_TEXT(path),
				WTERMSIG(exit.status));
	return esc_fail(err, tool->is_outage(&exit) ? ESC_OUTAGE : -EACCES,
			"%s exited with status %d", ESC_QUOTE_TEXT(path), WEXITSTATUS(exit.status));
}
