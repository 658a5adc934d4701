#include "client/cli/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/secure.h"

enum {
	STATUS_SIGNALED = 128,
	GRACE_SECONDS = 2,
};

static const int forwarded[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
				 SIGUSR2, SIGALRM, SIGWINCH, SIGPWR };

/* For the handler, which is what forwards a signal even while a write of ours is stuck. It is 0
 * from before the child is reaped, so it never names another process. */
static volatile sig_atomic_t recipient;
static volatile sig_atomic_t is_restarting, must_end;

static bool is_program(const char *path) {
	struct stat status;
	if (stat(path, &status) < 0)
		return false;
	errno = EACCES;
	return S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
}

int esc_child_find(const char *command, struct esc_arena *arena, const char **ret,
		   struct esc_err *err) {
	*ret = command;
	if (strchr(command, '/'))
		return is_program(command) ? 0
					   : esc_fail_errno(err, "resolving command: %s",
							    ESC_QUOTE_TEXT(command));
	const char *search = getenv("PATH");
	struct esc_str rest = esc_str_of(search ? search : "/bin:/usr/bin"), dir;
	for (bool more = true; more;) {
		more = esc_str_cut(rest, ':', &dir, &rest);
		dir = dir.len ? dir : ESC_STR(".");
		*ret = esc_arena_printf(arena, "%.*s/%s", (int)dir.len, dir.ptr, command).ptr;
		if (is_program(*ret))
			return 0;
	}
	return esc_fail(err, -ENOENT, "resolving command: there is no program %s on PATH",
			ESC_QUOTE_TEXT(command));
}

static bool has_ended(pid_t pid) {
	siginfo_t info = { 0 };
	return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static void forward(int number, siginfo_t *info, void *context) {
	(void)context;
	int saved = errno;
	pid_t pid = recipient;
	/* A terminal signals its whole foreground group, so the child has this one already. */
	bool has_it = info->si_code == SI_KERNEL && getpgid(pid) == getpgrp() &&
		      (number == SIGINT || number == SIGQUIT || number == SIGWINCH);
	/* A program may live on after any other, unless it is being stopped anyway. */
	if (number == SIGTERM ||
	    (is_restarting && (number == SIGHUP || number == SIGINT || number == SIGQUIT)))
		must_end = true;
	if (pid && !has_ended(pid)) {
		if (!has_it)
			(void)kill(pid, number);
	} else if (number != SIGWINCH && (must_end || !is_restarting)) {
		/* Only its last output is left: do not wait for ever on a reader that takes none.
		 */
		(void)signal(SIGALRM, SIG_DFL);
		alarm(GRACE_SECONDS);
	}
	errno = saved;
}

static void wake(int number) {
	(void)number;
}

void esc_signals_note(struct esc_signals *ret) {
	sigprocmask(SIG_SETMASK, NULL, &ret->blocked);
	sigemptyset(&ret->ignored);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&ret->ignored, number);
	}
}

static void block_signals(void) {
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
}

/* Leaves every signal blocked. */
static void take_signals(struct esc_signals *given) {
	esc_signals_note(given);
	block_signals();
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		sigaction(forwarded[i],
			  &(struct sigaction){ .sa_sigaction = forward,
					       .sa_flags = SA_SIGINFO | SA_RESTART },
			  NULL);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake, .sa_flags = SA_RESTART }, NULL);
	(void)signal(SIGPIPE, SIG_IGN);
}

static void restore(int number, const struct esc_signals *given) {
	(void)signal(number, sigismember(&given->ignored, number) ? SIG_IGN : SIG_DFL);
}

static void restore_signals(const struct esc_signals *given) {
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		restore(forwarded[i], given);
	restore(SIGCHLD, given);
	restore(SIGPIPE, given);
	sigprocmask(SIG_SETMASK, &given->blocked, NULL);
}

/* Returns only with -errno. */
static int become(const struct esc_child *child, const struct esc_relay *relay,
		  const struct esc_signals *given, pid_t parent) {
	/* SIGKILL cannot be forwarded in any other way. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		return -ESRCH;
	int rc = esc_relay_attach(relay);
	if (rc < 0)
		return rc;
	esc_secure_restore_limits();
	restore_signals(given);
	execve(child->path, (char *const *)child->arguments, (char *const *)child->variables);
	return -errno;
}

/* Returns the pid, or -errno. */
static pid_t start(const struct esc_child *child, const struct esc_relay *relay,
		   const struct esc_signals *given) {
	int ends[2], rc = 0;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	ESC_FD(verdict) = ends[0];
	pid_t parent = getpid(), pid = fork();
	if (pid == 0) {
		rc = become(child, relay, given, parent);
		(void)esc_fd_write(ends[1], (struct esc_str){ (const char *)&rc, sizeof(rc) });
		_exit(EXIT_FAILURE);
	}
	rc = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (pid > 0 && read(verdict, &rc, sizeof(rc)) > 0)
		(void)waitpid(pid, NULL, 0);
	return rc < 0 ? rc : pid;
}

static const char *advice_on(int rc) {
	if (rc == -E2BIG)
		return "; put large values under files";
	return rc == -ENOEXEC || rc == -ENOENT ? "; a script needs a #! line that names a program"
					       : "";
}

pid_t esc_child_start(const struct esc_child *child, const struct esc_relay *relay,
		      const struct esc_signals *given, struct esc_err *err) {
	pid_t pid = start(child, relay, given);
	return pid < 0 ? esc_fail(err, pid, "cannot run %s: %s%s", ESC_QUOTE_TEXT(child->path),
				  strerror(-pid), advice_on(pid))
		       : pid;
}

int esc_child_status(int status) {
	return WIFSIGNALED(status) ? STATUS_SIGNALED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The keeper */

static int cannot_relay(int rc, struct esc_err *err) {
	return esc_fail(err, rc, "cannot pass on the command's output: %s", strerror(-rc));
}

int esc_keeper_open(struct esc_keeper *keeper, const struct esc_mask *mask, struct esc_err *err) {
	int rc = mask ? esc_relay_open(&keeper->relay, mask) : 0;
	if (rc < 0)
		return cannot_relay(rc, err);
	take_signals(&keeper->given);
	return 0;
}

/* Returns the status of a child that has ended. */
static int reap(struct esc_keeper *keeper) {
	recipient = 0;
	int status = 0;
	bool is_known = keeper->pid && waitpid(keeper->pid, &status, 0) > 0;
	keeper->pid = 0;
	return is_known ? esc_child_status(status) : EXIT_FAILURE;
}

int esc_keeper_start(struct esc_keeper *keeper, const struct esc_child *child,
		     struct esc_err *err) {
	block_signals();
	(void)reap(keeper);
	pid_t pid = esc_child_start(child, &keeper->relay, &keeper->given, err);
	if (pid < 0) {
		restore_signals(&keeper->given);
		return pid;
	}
	recipient = keeper->pid = pid;
	is_restarting = false;
	if (must_end) { /* it came between the two children */
		alarm(0);
		esc_keeper_signal(keeper, SIGTERM);
	}
	sigset_t only_child;
	sigemptyset(&only_child);
	sigaddset(&only_child, SIGCHLD); /* so that it cannot come between the test and the wait */
	sigprocmask(SIG_SETMASK, &only_child, NULL);
	return 0;
}

/* False if the child has ended. */
static bool wait_until(struct esc_keeper *keeper, int fd, int64_t deadline) {
	sigset_t none;
	sigemptyset(&none);
	for (bool is_over = false; keeper->pid && !has_ended(keeper->pid);) {
		if (is_over)
			return true;
		is_over = esc_relay_step(&keeper->relay, &none, fd, deadline) ||
			  esc_clock_steady() >= deadline;
	}
	return false;
}

bool esc_keeper_wait(struct esc_keeper *keeper, int fd) {
	return wait_until(keeper, fd, INT64_MAX);
}

void esc_keeper_signal(const struct esc_keeper *keeper, int number) {
	if (keeper->pid)
		(void)kill(keeper->pid, number);
}

bool esc_keeper_stop(struct esc_keeper *keeper, int64_t grace) {
	is_restarting = true;
	if (!must_end)
		esc_keeper_signal(keeper, SIGTERM);
	int64_t now = esc_clock_steady();
	if (wait_until(keeper, -1, now + ESC_MIN(grace, INT64_MAX - now)))
		esc_keeper_signal(keeper, SIGKILL);
	(void)esc_keeper_wait(keeper, -1);
	return !must_end;
}

/* What the child left running neither keeps our caller waiting nor loses its output. */
static int relay_in_background(struct esc_relay *relay, const struct esc_signals *given) {
	pid_t pid = fork();
	if (pid != 0)
		return pid < 0 ? -errno : 0;
	(void)esc_secure_process(&(struct esc_err){ 0 });
	restore_signals(given);
	(void)signal(SIGPIPE, SIG_IGN);
	close(STDIN_FILENO);
	while (esc_relay_is_open(relay))
		(void)esc_relay_step(relay, NULL, -1, INT64_MAX);
	_exit(EXIT_SUCCESS);
}

int esc_keeper_finish(struct esc_keeper *keeper, int *ret_status, struct esc_err *err) {
	struct esc_relay *relay = &keeper->relay;
	is_restarting = false;
	esc_relay_detach(relay);
	(void)esc_keeper_wait(keeper, -1);
	*ret_status = reap(keeper);
	esc_relay_drain(relay);
	int rc = esc_relay_is_open(relay) ? relay_in_background(relay, &keeper->given) : 0;
	rc = rc < 0 ? rc : relay->failure;
	return rc < 0 ? cannot_relay(rc, err) : 0;
}

void esc_keeper_done(struct esc_keeper *keeper) {
	esc_relay_done(&keeper->relay);
}
