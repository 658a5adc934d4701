#include "client/cli/show/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/show/relay.h"
#include "core/base/file.h"
#include "core/base/secure.h"

enum {
	STATUS_SIGNALED = 128,
	GRACE_SECONDS = 2,
};

/* As they were given to us, and will be to the child. */
struct signals {
	sigset_t blocked, ignored;
};

static const int forwarded[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
				 SIGUSR2, SIGALRM, SIGWINCH, SIGPWR };

/* For the handler, which is what forwards a signal even while a write of ours is stuck. It is 0
 * from before the child is reaped, so it never names another process. */
static volatile sig_atomic_t recipient;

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
	if (pid && !has_ended(pid)) {
		if (!has_it)
			(void)kill(pid, number);
	} else if (number != SIGWINCH) {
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

static void handle(int number, struct sigaction action, struct signals *given) {
	struct sigaction before;
	if (sigaction(number, &action, &before) == 0 && before.sa_handler == SIG_IGN)
		sigaddset(&given->ignored, number);
}

/* Leaves every signal blocked. */
static void take_signals(struct signals *given) {
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &given->blocked);
	sigemptyset(&given->ignored);
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		handle(forwarded[i],
		       (struct sigaction){ .sa_sigaction = forward,
					   .sa_flags = SA_SIGINFO | SA_RESTART },
		       given);
	handle(SIGCHLD, (struct sigaction){ .sa_handler = wake, .sa_flags = SA_RESTART }, given);
	handle(SIGPIPE, (struct sigaction){ .sa_handler = SIG_IGN }, given);
}

static void restore(int number, const struct signals *given) {
	(void)signal(number, sigismember(&given->ignored, number) ? SIG_IGN : SIG_DFL);
}

static void restore_signals(const struct signals *given) {
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		restore(forwarded[i], given);
	restore(SIGCHLD, given);
	restore(SIGPIPE, given);
	sigprocmask(SIG_SETMASK, &given->blocked, NULL);
}

/* Returns only with -errno. */
static int become(const struct esc_child *child, const struct esc_relay *relay,
		  const struct signals *given, pid_t parent) {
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
		   const struct signals *given) {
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

static int supervise(pid_t pid, struct esc_relay *relay) {
	sigset_t none, only_child;
	sigemptyset(&none);
	sigemptyset(&only_child);
	sigaddset(&only_child, SIGCHLD); /* so that it cannot come between the test and the wait */
	recipient = pid;
	sigprocmask(SIG_SETMASK, &only_child, NULL);
	while (!has_ended(pid))
		esc_relay_step(relay, &none);
	recipient = 0;
	int status = 0;
	if (waitpid(pid, &status, 0) < 0)
		return EXIT_FAILURE;
	esc_relay_drain(relay);
	return WIFSIGNALED(status) ? STATUS_SIGNALED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* What the child left running neither keeps our caller waiting nor loses its output. */
static int relay_in_background(struct esc_relay *relay, const struct signals *given) {
	pid_t pid = fork();
	if (pid != 0)
		return pid < 0 ? -errno : 0;
	(void)esc_secure_process(&(struct esc_err){ 0 });
	restore_signals(given);
	(void)signal(SIGPIPE, SIG_IGN);
	close(STDIN_FILENO);
	while (esc_relay_is_open(relay))
		esc_relay_step(relay, NULL);
	_exit(EXIT_SUCCESS);
}

static const char *advice_on(int rc) {
	if (rc == -E2BIG)
		return "; put large values under files";
	return rc == -ENOEXEC || rc == -ENOENT ? "; a script needs a #! line that names a program"
					       : "";
}

int esc_child_run(const struct esc_child *child, int *ret_status, struct esc_err *err) {
	ESC_AUTO(esc_relay_done) struct esc_relay relay = { 0 };
	struct signals given;
	take_signals(&given);
	int rc = child->mask ? esc_relay_open(&relay, child->mask) : 0;
	pid_t pid = rc < 0 ? rc : start(child, &relay, &given);
	if (pid < 0) {
		restore_signals(&given);
		return esc_fail(err, pid, "cannot run %s: %s%s", ESC_QUOTE_TEXT(child->path),
				strerror(-pid), advice_on(pid));
	}
	esc_relay_detach(&relay);
	*ret_status = supervise(pid, &relay);
	rc = esc_relay_is_open(&relay) ? relay_in_background(&relay, &given) : 0;
	rc = rc < 0 ? rc : relay.failure;
	return rc < 0 ? esc_fail(err, rc, "cannot pass on the command's output: %s", strerror(-rc))
		      : 0;
}
