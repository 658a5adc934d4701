#include "client/cli/mount/helper.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "client/cli/common/client.h"
#include "core/base/file.h"
#include "core/store/sqlite.h"
#include "fs/daemon/mountpoint.h"

#define USAGE "Usage: mount.escfs STORE|none DIR [-sfnv] [-N NAMESPACE] [-o OPTIONS]\n"

/* The exit statuses of mount(8). */
enum {
	EXIT_INVOCATION = 1,
	EXIT_SYSTEM = 2,
	EXIT_MOUNT_FAILED = 32,
};

enum {
	OPERAND = 1 /* what getopt() returns for one */
};

struct request {
	const char *store; /* NULL for the default */
	const char *directory, *namespace;
	struct esc_fstab_options options;
	bool is_fake, is_verbose, wants_help;
};

bool esc_is_mount_helper(const char *program) {
	const char *name = basename(program);
	return strcmp(name, "mount.escfs") == 0 || strcmp(name, "mount.fuse.escfs") == 0;
}

static int read_request(int argc, char **argv, struct esc_arena *arena, struct request *request,
			struct esc_err *err) {
	const char **operands = NULL;
	size_t count = 0;
	ESC_BUF(list);
	for (int flag; (flag = getopt(argc, argv, "-:fhnN:o:st:v")) != -1;) {
		request->is_fake |= flag == 'f';
		request->is_verbose |= flag == 'v';
		request->wants_help |= flag == 'h';
		if (flag == OPERAND)
			ESC_APPEND(arena, operands, count, optarg);
		else if (flag == 'N')
			request->namespace = optarg;
		else if (flag == 'o')
			esc_buf_printf(&list, "%s,", optarg);
		else if (flag == '?' || flag == ':')
			return esc_fail(err, ESC_USAGE, "the flag %s %s",
					ESC_QUOTE(esc_arena_printf(arena, "-%c", optopt)),
					flag == '?' ? "is unknown" : "needs a value");
		/* -n and -t change nothing. Nor does -s: to overlook a misspelt root= would show
		 * every environment. */
	}
	for (; optind < argc; optind++)
		ESC_APPEND(arena, operands, count, argv[optind]);
	if (request->wants_help)
		return 0;
	if (count != 2 || !*operands[0])
		return esc_fail(err, ESC_USAGE, "name a store, or none, and a directory");
	if (strcmp(operands[0], "escfs") != 0 && strcmp(operands[0], "none") != 0)
		request->store = operands[0];
	request->directory = operands[1];
	return esc_fstab_options_read(esc_buf_to_arena(&list, arena), arena, &request->options,
				      err);
}

static int enter(const char *namespace, struct esc_err *err) {
	ESC_FD(fd) = open(namespace, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || setns(fd, CLONE_NEWNS) < 0)
		return esc_fail_errno(err, "cannot enter the mount namespace %s",
				      ESC_QUOTE_TEXT(namespace));
	return 0;
}

/* Makes `cli` the `escfs mount` that does what is asked. */
static int translate(const struct request *request, struct esc_cli *cli, struct esc_err *err) {
	const char *config = request->options.config;
	if (config && setenv(ESC_CONFIG_VARIABLE, config, true) < 0)
		return esc_fail_memory(err);
	const char *words[] = {
		"--store", request->store,     "mount", "-o", request->options.own,
		"--",      request->directory, NULL,
	};
	return esc_args_parse(esc_mount_commands, (char **)words + (request->store ? 0 : 2), cli,
			      err);
}

static int mount(const struct request *request, struct esc_cli *cli, struct esc_err *err) {
	struct esc_mount_options options = esc_mount_defaults();
	if (esc_mount_options_parse(&options, request->options.own, ESC_AT_MOUNT, err) < 0)
		return -EINVAL;
	cli->status = EXIT_MOUNT_FAILED;
	struct esc_settings settings;
	int rc = translate(request, cli, err);
	if (rc == 0)
		rc = esc_settings_read(cli, &settings, err);
	if (rc != 0)
		return rc;
	/* At boot, a missing store more likely means a missing disk or a typing error, so none is
	 * made. */
	if (request->store && settings.kind == ESC_STORE_DIRECTORY &&
	    !esc_sqlite_exists(settings.store))
		return esc_fail(err, -ENOENT, "cannot find a store in %s",
				ESC_QUOTE_TEXT(settings.store));
	if (request->is_fake)
		return 0;
	struct esc_mount_info info;
	if (esc_mount_info_find(request->directory, &cli->arena, &info, &(struct esc_err){ 0 }) ==
		    0 &&
	    esc_mount_info_matches(&info, settings.store, settings.folder, &options))
		return 0;
	return cli->command->run(cli, err);
}

/* mount(8) repeats the whole fstab line, and a reload takes only what it can change. */
static int remount(const struct request *request, struct esc_cli *cli, struct esc_err *err) {
	cli->status = EXIT_MOUNT_FAILED;
	struct esc_mount_info info;
	int rc = esc_mount_info_find(request->directory, &cli->arena, &info, err);
	if (rc != 0)
		return rc;
	struct esc_mount_options wanted = info.options;
	if (esc_mount_options_parse(&wanted, request->options.own, ESC_AT_MOUNT, err) < 0) {
		cli->status = EXIT_INVOCATION;
		return -EINVAL;
	}
	if (!esc_mount_info_matches(&info, request->store, request->options.config, &wanted))
		return esc_fail(err, -EINVAL,
				"a remount can change only ttl, stale, offline, audit and debug; "
				"unmount, and mount again");
	ESC_BUF(changes);
	for (struct esc_str rest = esc_str_of(request->options.own), word; rest.len;) {
		esc_str_cut(rest, ',', &word, &rest);
		const char *option = esc_arena_copy(&cli->arena, word).ptr;
		if (esc_mount_options_parse(&wanted, option, ESC_AT_RELOAD,
					    &(struct esc_err){ 0 }) == 0)
			esc_buf_printf(&changes, "%s%s", changes.len ? "," : "", option);
	}
	const char *list = esc_buf_to_arena(&changes, &cli->arena).ptr;
	if (cli->arena.exhausted)
		return esc_fail_memory(err);
	return request->is_fake ? 0 : esc_mountpoint_reload(request->directory, list, err);
}

static int run_request(const struct request *request, struct esc_cli *cli, struct esc_err *err) {
	if (request->wants_help)
		return esc_print(ESC_STR(USAGE), err);
	int rc = request->namespace ? enter(request->namespace, err) : 0;
	if (rc < 0) {
		cli->status = EXIT_SYSTEM;
		return rc;
	}
	rc = request->options.is_remount ? remount(request, cli, err) : mount(request, cli, err);
	if (rc < 0 || !request->is_verbose)
		return rc;
	return esc_printf(err, "escfs %s mounted on %s.\n", request->is_fake ? "would be" : "is",
			  ESC_QUOTE_TEXT(request->directory));
}

int esc_mount_helper_run(int argc, char **argv, struct esc_cli *cli, struct esc_err *err) {
	struct request request = { 0 };
	cli->status = EXIT_INVOCATION;
	int rc = read_request(argc, argv, &cli->arena, &request, err);
	if (rc == ESC_USAGE)
		esc_buf_puts(&cli->diagnostics, USAGE);
	if (rc == 0)
		rc = run_request(&request, cli, err);
	if (rc == 0)
		cli->status = EXIT_SUCCESS;
	return rc;
}
