#include "fs/daemon/worker_procs.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "fs/daemon/control.h"

enum {
	START_TIMEOUT_MS = 120 * 1000,
	/* The worker is killed after this, which loses no more than a crash does. */
	STOP_TIMEOUT_MS = 5000,
	EXIT_TIMEOUT_MS = 100,
	ARGUMENTS_MAX = 128,
	SPARE_FD = 16,
};

/* Waits only briefly: a killed worker's notify thread cannot end until the next worker answers
 * it. */
static int reap(pid_t pid) {
	for (int waited = 0; waited < EXIT_TIMEOUT_MS; waited++, usleep(1000)) {
		int status;
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
			if (ended == pid)
				return status;
	}
	return SIGKILL;
}

/* Stops a worker. Its socket closes only once every thread that could touch the shared memory has
 * ended. */
static int end(struct esc_worker *worker, int *ret_signal, struct esc_err *err) {
	if (worker->control < 0)
		return 0;
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	shutdown(worker->control, SHUT_WR);
	int rc = 0;
	for (int heard = 0; heard != -EPIPE;) {
		heard = esc_control_receive(worker->control, STOP_TIMEOUT_MS, &arena, &message);
		if (heard == 0 && message.type == ESC_MSG_FAILED)
			rc = esc_fail(err, -EIO, "%s", message.text.ptr);
		if (heard < 0 && heard != -EPIPE)
			kill(worker->pid, SIGKILL);
	}
	esc_fd_close(&worker->control);
	int status = reap(worker->pid);
	*ret_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (rc < 0 || status == 0)
		return rc;
	if (*ret_signal)
		return esc_fail(err, -ECHILD, "the worker %d ended: %s", worker->pid,
				strsignal(*ret_signal));
	*ret_signal = SIGABRT;
	return esc_fail(err, -ECHILD, "the worker %d ended with status %d", worker->pid,
			WEXITSTATUS(status));
}

static _Noreturn void exec_worker(const struct esc_worker_procs *procs, int control) {
	const char *argv[ARGUMENTS_MAX + 3] = { 0 };
	size_t count = 0;
	for (; count < ARGUMENTS_MAX && procs->arguments[count]; count++)
		argv[count] = procs->arguments[count];
	if (procs->next_options.len > 1) {
		argv[count++] = "-o";
		argv[count++] = procs->next_options.data;
	}
	int binary = fcntl(procs->next_binary, F_DUPFD_CLOEXEC, SPARE_FD);
	int memory = fcntl(procs->memory, F_DUPFD_CLOEXEC, SPARE_FD);
	control = fcntl(control, F_DUPFD_CLOEXEC, SPARE_FD);
	if (dup2(control, ESC_CONTROL_FD) >= 0 && dup2(memory, ESC_MEMORY_FD) >= 0)
		fexecve(binary, (char *const *)argv, environ);
	struct esc_err err = { 0 };
	(void)esc_fail_errno(&err, "cannot run the worker");
	(void)esc_control_send_text(control, ESC_MSG_FAILED, err.msg);
	_exit(1);
}

static int start(struct esc_worker_procs *procs, struct esc_err *err) {
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return esc_fail_errno(err, "cannot make a socket");
	ESC_FD(theirs) = ends[1];
	procs->next = (struct esc_worker){ .pid = fork(), .control = ends[0] };
	if (procs->next.pid == 0)
		exec_worker(procs, theirs);
	if (procs->next.pid > 0)
		return 0;
	int rc = esc_fail_errno(err, "cannot start a process");
	esc_fd_close(&procs->next.control);
	return rc;
}

/* Waits for a message of that type. Otherwise it ends the worker, and gives the best reason that it
 * has. */
static int expect(struct esc_worker *worker, enum esc_message_type type, int *ret_signal,
		  struct esc_err *err) {
	int rc = esc_control_expect(worker->control, type, START_TIMEOUT_MS, err);
	struct esc_err ending = { 0 };
	if (rc < 0 && end(worker, ret_signal, &ending) < 0 && rc == -EPIPE)
		*err = ending;
	return rc;
}

int esc_worker_procs_prepare(struct esc_worker_procs *procs, int binary, const char *options,
			     struct esc_err *err) {
	esc_fd_close(&procs->next_binary);
	procs->next_binary = fcntl(binary < 0 ? procs->binary : binary, F_DUPFD_CLOEXEC, 0);
	const char *earlier = procs->options.len ? procs->options.data : "";
	esc_buf_clear(&procs->next_options);
	esc_buf_printf(&procs->next_options, "%s%s%s%c", earlier, *earlier && *options ? "," : "",
		       options, '\0');
	int rc = procs->next_options.failed ? esc_fail_memory(err) : start(procs, err);
	struct pollfd fds[] = { { .fd = procs->next.control, .events = POLLIN },
				{ .fd = procs->serving.control, .events = POLLIN } };
	if (rc == 0 && poll(fds, ESC_COUNT(fds), START_TIMEOUT_MS) >= 0 && !fds[0].revents) {
		kill(procs->next.pid, SIGKILL);
		(void)end(&procs->next, &(int){ 0 }, &(struct esc_err){ 0 });
		return esc_fail(err, -ETIMEDOUT, "the new worker was too slow to start");
	}
	return rc < 0 ? rc : expect(&procs->next, ESC_MSG_READY, &(int){ 0 }, err);
}

int esc_worker_procs_replace(struct esc_worker_procs *procs, int fuse, struct esc_err *err) {
	/* A failure does not matter: the unfinished work is in the shared memory. */
	(void)esc_worker_procs_stop(procs, &(struct esc_err){ 0 });
	(void)esc_control_send(procs->next.control,
			       (struct esc_control_message){ .type = ESC_MSG_GO, .fd = fuse });
	int rc = expect(&procs->next, ESC_MSG_DONE, &procs->health->fatal_signal, err);
	if (rc < 0)
		return rc;
	procs->serving = procs->next;
	procs->next.control = -1;
	procs->health->worker = procs->serving.pid;
	esc_fd_close(&procs->binary);
	procs->binary = procs->next_binary;
	procs->next_binary = -1;
	esc_buf_done(&procs->options);
	procs->options = procs->next_options;
	procs->next_options = (struct esc_buf){ 0 };
	return 0;
}

int esc_worker_procs_stop(struct esc_worker_procs *procs, struct esc_err *err) {
	int rc = end(&procs->serving, &procs->health->fatal_signal, err);
	procs->health->worker = 0;
	return rc;
}

void esc_worker_procs_done(struct esc_worker_procs *procs) {
	(void)end(&procs->next, &(int){ 0 }, &(struct esc_err){ 0 });
	(void)end(&procs->serving, &(int){ 0 }, &(struct esc_err){ 0 });
	esc_fd_close(&procs->binary);
	esc_fd_close(&procs->next_binary);
	esc_fd_close(&procs->memory);
	esc_buf_done(&procs->options);
	esc_buf_done(&procs->next_options);
}
