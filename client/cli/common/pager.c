/* Sends long output on a terminal through --pager, $PAGER or less. */

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/common/io.h"
#include "core/base/file.h"

const struct esc_flag_spec esc_flag_pager = { .name = "pager",
					      .value = "CMD",
					      .help = "on a terminal, the pager; empty for none" };

/* A chosen pager is a shell command, as it is for man. Without one, -ENOENT means that less is not
 * installed. */
static int start(const char *command, int input, pid_t *ret) {
	const char *const chosen[] = { "/bin/sh", "-c", "--", command, NULL };
	const char *const less[] = { "less", "-R", "-F", NULL };
	const char *const *argv = command ? chosen : less;
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);
	if (error)
		return -error;
	error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	if (!error)
		error = posix_spawnp(ret, argv[0], &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return -error;
}

/* Closes the descriptor. */
static int print_into(int *fd, esc_printer *print, void *context, struct esc_err *err) {
	ESC_FD(terminal) = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	int rc = terminal < 0 || dup2(*fd, STDOUT_FILENO) < 0
			 ? esc_fail_errno(err, "cannot write to the pager")
			 : print(context, err);
	esc_fd_close(fd);
	if (terminal >= 0)
		dup2(terminal, STDOUT_FILENO);
	if (rc != -EPIPE)
		return rc;
	esc_err_clear(err);
	return 0;
}

int esc_page(const struct esc_cli *cli, esc_printer *print, void *context, struct esc_err *err) {
	const char *command = esc_cli_value(cli, &esc_flag_pager, getenv("PAGER"));
	if (!isatty(STDOUT_FILENO) || (command && !command[0]))
		return print(context, err);
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return esc_fail_errno(err, "cannot make a pipe for the pager");
	ESC_FD(output) = ends[1];
	pid_t pid = 0;
	int rc = start(command, ends[0], &pid);
	close(ends[0]);
	if (rc == -ENOENT && !command)
		return print(context, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot start the pager: %s", strerror(-rc));

	/* The pager has the terminal now, and decides what an interrupt means. */
	sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_interrupt = signal(SIGINT, SIG_IGN);
	rc = print_into(&output, print, context, err);
	int status = 0;
	(void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	signal(SIGPIPE, on_pipe);
	signal(SIGINT, on_interrupt);
	if (rc == 0 && WIFEXITED(status) && WEXITSTATUS(status) != 0)
		return esc_fail(
			err, -ECHILD,
			"the pager %s ended with status %d; choose another with --pager, or "
			"none with --pager=",
			ESC_QUOTE_TEXT(command ? command : "less"), WEXITSTATUS(status));
	return rc;
}

static int print_buf(void *buf, struct esc_err *err) {
	return esc_print_buf(buf, err);
}

int esc_page_buf(const struct esc_cli *cli, const struct esc_buf *buf, struct esc_err *err) {
	return buf->len ? esc_page(cli, print_buf, (void *)buf, err) : esc_print_buf(buf, err);
}
