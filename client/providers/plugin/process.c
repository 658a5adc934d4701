#include "client/providers/plugin/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/file.h"
#include "core/base/limits.h"

enum {
	STREAMS = 3,
	CHUNK_BYTES = 16 * 1024,
	ERROR_BYTES_MAX = ESC_MIB,
	POLL_MILLISECONDS = 2, /* where the kernel has no pidfd to wait on */
};

struct child {
	pid_t pid;
	int pidfd;
	/* The two ends of each pipe. Holding on to the child's too means that no write raises
	 * SIGPIPE, and that only its exit ends the exchange: descendants may keep a pipe open. */
	int ours[STREAMS], theirs[STREAMS];
	struct esc_str unsent;
	struct esc_buf output, errors;
};

static int open_pipes(struct child *child) {
	for (int stream = 0; stream < STREAMS; stream++) {
		int ends[2];
		if (pipe2(ends, O_CLOEXEC) < 0)
			return esc_negative(-errno);
		child->ours[stream] = ends[stream == STDIN_FILENO];
		child->theirs[stream] = ends[stream != STDIN_FILENO];
		if (fcntl(child->ours[stream], F_SETFL, O_NONBLOCK) < 0)
			return esc_negative(-errno);
	}
	return 0;
}

/* While SIGCHLD is ignored, as whoever started escfs may have left it, exit statuses are lost. */
static void keep_exit_statuses(void) {
	struct sigaction action;
	if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
		(void)signal(SIGCHLD, SIG_DFL);
}

static int spawn(const struct esc_process *process, struct child *child) {
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	int error = posix_spawn_file_actions_addchdir_np(&actions, "/");
	for (int stream = 0; !error && stream < STREAMS; stream++)
		error = posix_spawn_file_actions_adddup2(&actions, child->theirs[stream], stream);
	if (!error)
		error = posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);
	keep_exit_statuses();
	if (!error)
		error = posix_spawn(&child->pid, process->arguments[0], &actions, &attributes,
				    (char *const *)process->arguments,
				    (char *const *)process->variables);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (!error)
		child->pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0);
	return -error;
}

/* The child is not reaped here, so its pid, which is also its group's, cannot be reused yet. */
static bool has_exited(const struct child *child) {
	siginfo_t info = { 0 };
	return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
	       info.si_pid;
}

/* Returns false, without sleeping, at the deadline. */
static bool poll_child(const struct child *child, struct esc_deadline deadline) {
	struct pollfd waits[] = {
		{ .fd = child->pidfd, .events = POLLIN },
		{ .fd = child->ours[STDIN_FILENO], .events = POLLOUT },
		{ .fd = child->ours[STDOUT_FILENO], .events = POLLIN },
		{ .fd = child->ours[STDERR_FILENO], .events = POLLIN },
	};
	int milliseconds = esc_deadline_poll_timeout(deadline);
	if (child->pidfd < 0)
		milliseconds = ESC_MIN(milliseconds, POLL_MILLISECONDS);
	(void)poll(waits, ESC_COUNT(waits), milliseconds);
	return milliseconds > 0;
}

static void write_input(struct child *child) {
	int *fd = &child->ours[STDIN_FILENO];
	ssize_t count = child->unsent.len ? write(*fd, child->unsent.ptr, child->unsent.len) : 0;
	if (count > 0)
		child->unsent = esc_str_from(child->unsent, (size_t)count);
	if (!child->unsent.len)
		esc_fd_close(fd);
}

/* Reads what is waiting, but no more than a pipe holds, so that a flood cannot outlast the
 * deadline. What comes once the buffer is past the limit is dropped. */
static void drain(int fd, struct esc_buf *buf, size_t limit) {
	char chunk[CHUNK_BYTES];
	ssize_t count, room = fcntl(fd, F_GETPIPE_SZ);
	do {
		count = read(fd, chunk, sizeof(chunk));
		if (count > 0 && buf->len <= limit)
			esc_buf_add(buf, (struct esc_str){ chunk, (size_t)count });
		room -= count;
	} while (count > 0 && room > 0);
	explicit_bzero(chunk, sizeof(chunk));
}

static int communicate(struct child *child, struct esc_deadline deadline, struct esc_err *err) {
	do {
		bool exited = has_exited(child);
		write_input(child);
		drain(child->ours[STDOUT_FILENO], &child->output, ESC_REPLY_BYTES_MAX);
		drain(child->ours[STDERR_FILENO], &child->errors, ERROR_BYTES_MAX);
		if (child->output.len > ESC_REPLY_BYTES_MAX)
			return esc_fail(err, -EFBIG, "printed more than %d MiB",
					ESC_REPLY_BYTES_MAX / ESC_MIB);
		if (exited)
			return 0;
	} while (poll_child(child, deadline));
	return esc_fail(err, -ETIMEDOUT, "timed out");
}

static void close_pipes(struct child *child) {
	for (int stream = 0; stream < STREAMS; stream++) {
		esc_fd_close(&child->ours[stream]);
		esc_fd_close(&child->theirs[stream]);
	}
}

/* Returns false if the child cannot be reaped: one that is stuck in the kernel must not block
 * the caller. */
static bool kill_and_reap(struct child *child, int *ret_status) {
	struct esc_deadline timeout = { esc_clock_monotonic() + ESC_SECOND };
	(void)kill(-child->pid, SIGKILL);
	close_pipes(child);
	while (!has_exited(child) && poll_child(child, timeout))
		;
	return waitpid(child->pid, ret_status, WNOHANG) == child->pid;
}

static void child_done(struct child *child) {
	close_pipes(child);
	esc_fd_close(&child->pidfd);
	esc_buf_done(&child->output);
	esc_buf_done(&child->errors);
}

int esc_process_run(const struct esc_process *process, struct esc_arena *arena,
		    struct esc_exit *ret, struct esc_err *err) {
	ESC_AUTO(child_done)
	struct child child = { .pidfd = -1,
			       .ours = { -1, -1, -1 },
			       .theirs = { -1, -1, -1 },
			       .unsent = process->input };
	*ret = (struct esc_exit){ 0 };
	if (!esc_deadline_left(process->deadline))
		return esc_fail(err, -ETIMEDOUT, "timed out");
	int rc = open_pipes(&child);
	if (rc == 0)
		rc = spawn(process, &child);
	if (rc < 0)
		return esc_fail(err, rc, "cannot be started: %s",
				rc == -ENOENT    ? "its interpreter is missing"
				: rc == -ENOEXEC ? "it is no program, or has no #! line"
						 : strerror(-rc));
	rc = communicate(&child, process->deadline, err);
	if (!kill_and_reap(&child, &ret->status) && rc == 0)
		rc = esc_fail(err, -ECHILD, "left no exit status");
	ret->output = esc_buf_to_arena(&child.output, arena);
	ret->errors = esc_buf_to_arena(&child.errors, arena);
	ret->errors_are_cut = child.errors.len > ERROR_BYTES_MAX;
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}
