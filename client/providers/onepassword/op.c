/* Reads a reference with the `op` program, which alone accepts a service account's token. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/providers/common/setup.h"
#include "client/providers/onepassword/reference.h"
#include "client/providers/plugin/plugin.h"
#include "core/lang/value/fields.h"

enum {
	OPEN_FOLDERS_MAX = 8
};

static const char *find_in(const char *search_path, struct esc_arena *arena) {
	for (struct esc_str folder, rest = esc_str_of(search_path ? search_path : ""); rest.len;) {
		esc_str_cut(rest, ':', &folder, &rest);
		const char *path =
			esc_arena_printf(arena, "%.*s/op", (int)folder.len, folder.ptr).ptr;
		if (esc_str_starts(folder, "/") && access(path, F_OK) == 0)
			return path;
	}
	return NULL;
}

/* `op` has one exit status for every failure. Only a plainly transient error counts as an
 * outage, or the results of a revoked token would go on being served. */
static bool is_outage(const struct esc_exit *exit) {
	static const char *const transient_errors[] = { "(429)",
							"(500)",
							"(502)",
							"(503)",
							"(504)",
							"too many requests",
							"dial tcp",
							"i/o timeout",
							"handshake timeout",
							"connection reset",
							"context deadline exceeded",
							"Client.Timeout",
							": EOF",
							"unexpected EOF",
							"broken pipe" };
	for (size_t i = 0; i < ESC_COUNT(transient_errors); i++)
		if (strcasestr(exit->errors.ptr, transient_errors[i]))
			return true;
	return false;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
	(void)status, (void)type, (void)walk;
	(void)remove(path);
	return 0;
}

static const char *variable(struct esc_arena *arena, const char *name, const char *value) {
	return esc_arena_printf(arena, "%s=%s", name, value ? value : "").ptr;
}

/* `op` gets an empty home folder, so that it finds no account of the user that escfs runs as. */
static int run(const struct esc_invocation *call, const char *program, const char *home,
	       const struct esc_1password_ref *reference, struct esc_str *ret,
	       struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	const struct esc_url service = { .host = "my.1password.com",
					 .port = "443",
					 .is_https = true };
	struct esc_arena *arena = call->arena;
	struct esc_str token = esc_field_text(call->inputs, "login.serviceAccountToken");
	if (memchr(token.ptr, '\0', token.len))
		return esc_fail(err, -EINVAL, "serviceAccountToken holds a NUL");
	const char *arguments[] = { program, "read", "--no-newline",
				    esc_arena_copy(arena, reference->text).ptr, NULL };
	const char *variables[] = {
		ESC_PROCESS_VARIABLES,
		variable(arena, "OP_SERVICE_ACCOUNT_TOKEN", esc_arena_copy(arena, token).ptr),
		"OP_CACHE=false",
		variable(arena, "OP_CONFIG_DIR", home),
		variable(arena, "HOME", home),
		variable(arena, "HTTPS_PROXY", esc_network_proxy(&setup->network, &service)),
		NULL,
	};
	const struct esc_tool tool = { .process = { .arguments = arguments,
						    .variables = variables,
						    .deadline = call->deadline },
				       .is_outage = is_outage,
				       .credential = token };
	return esc_tool_run(call, &tool, ret, err);
}

int esc_1password_read_by_op(const struct esc_invocation *call,
			     const struct esc_1password_ref *reference, struct esc_str *ret,
			     struct esc_err *err) {
	const char *program = find_in(esc_variable("PATH"), call->arena);
	if (!program)
		program = find_in(ESC_PROCESS_PATH, call->arena);
	if (!program)
		return esc_fail(
			err, -ENOENT,
			"a service account needs 1Password's op program, which is not in PATH");
	char home[] = "/dev/shm/escfs-op-XXXXXX"; /* in memory, whatever it writes there */
	if (!mkdtemp(home))
		return esc_fail_errno(err, "cannot make a folder for op in /dev/shm");
	int rc = run(call, program, home, reference, ret, err);
	(void)nftw(home, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	return rc;
}
