#include "client/os/child.h"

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

/* How long a child has to stop its own workers, before the rest of its group is sent TERM. */
#define HEAD_START (2 * ESC_SECOND)
/* How often to check whether a group is empty, and for how long after SIGKILL. No signal reports
 * that. */
#define GROUP_POLL (10 * ESC_MILLISECOND)
#define KILL_TIMEOUT ESC_SECOND

static const int forwarded[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
				 SIGUSR2, SIGALRM, SIGWINCH, SIGPWR };

/* The child that signals are forwarded to. A handler forwards them, so that it works even while a
 * write of ours is stuck. It is cleared before the child is reaped, so it never names another
 * process. */
static volatile sig_atomic_t recipient;
static volatile sig_atomic_t is_restarting, must_end, has_group;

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
	/* The child may survive any signal but SIGTERM, unless we are stopping it anyway. */
	if (number == SIGTERM ||
	    (is_restarting && (number == SIGHUP || number == SIGINT || number == SIGQUIT)))
		must_end = true;
	if (pid && !has_ended(pid)) {
		/* What the terminal sent to our group is for the whole of the child's. */
		bool is_for_group =
			has_group &&
			(number == SIGTSTP || (info->si_code == SI_KERNEL && number != SIGALRM));
		if (!has_it)
			(void)kill(is_for_group ? -pid : pid, number);
	} else if (number != SIGWINCH && number != SIGTSTP && (must_end || !is_restarting)) {
		/* The child has ended and only its output is left. Do not wait for ever on a stuck
		 * reader. */
		(void)signal(SIGALRM, SIG_DFL);
		alarm(GRACE_SECONDS);
	}
	errno = saved;
}

static void wake(int number) {
	(void)number;
}

void esc_signal_state_save(struct esc_signal_state *ret) {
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
static void take_signals(struct esc_signal_state *inherited,
			 const struct esc_process_group *process_group) {
	esc_signal_state_save(inherited);
	block_signals();
	const struct sigaction forwarding = { .sa_sigaction = forward,
					      .sa_flags = SA_SIGINFO | SA_RESTART };
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		sigaction(forwarded[i], &forwarding, NULL);
	if (process_group->is_open && process_group->terminal >= 0) {
		sigaction(SIGTSTP, &forwarding, NULL);
		(void)signal(SIGTTOU, SIG_IGN); /* we relay while the child has the terminal */
	}
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake, .sa_flags = SA_RESTART }, NULL);
	(void)signal(SIGPIPE, SIG_IGN);
}

static void restore(int number, const struct esc_signal_state *inherited) {
	(void)signal(number, sigismember(&inherited->ignored, number) ? SIG_IGN : SIG_DFL);
}

static void restore_signals(const struct esc_signal_state *inherited) {
	for (size_t i = 0; i < ESC_COUNT(forwarded); i++)
		restore(forwarded[i], inherited);
	restore(SIGCHLD, inherited);
	restore(SIGPIPE, inherited);
	restore(SIGTSTP, inherited);
	restore(SIGTTOU, inherited);
	sigprocmask(SIG_SETMASK, &inherited->blocked, NULL);
}

/* Returns only with -errno. */
static int exec_child(const struct esc_child *child, const struct esc_relay *relay,
		      const struct esc_process_group *process_group,
		      const struct esc_signal_state *inherited, pid_t parent) {
	/* SIGKILL cannot be forwarded in any other way. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		return -ESRCH;
	int rc = esc_process_group_enter(process_group);
	if (rc == 0)
		rc = esc_relay_attach(relay);
	if (rc < 0)
		return rc;
	esc_secure_restore_limits();
	restore_signals(inherited);
	execve(child->path, (char *const *)child->arguments, (char *const *)child->variables);
	return -errno;
}

/* Returns the pid, or -errno. */
static pid_t start(const struct esc_child *child, const struct esc_relay *relay,
		   struct esc_process_group *process_group,
		   const struct esc_signal_state *inherited) {
	int ends[2], rc = 0;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	ESC_FD(exec_result) = ends[0];
	pid_t parent = getpid(), pid = fork();
	if (pid == 0) {
		rc = exec_child(child, relay, process_group, inherited, parent);
		(void)esc_fd_write(ends[1], (struct esc_str){ (const char *)&rc, sizeof(rc) });
		_exit(EXIT_FAILURE);
	}
	rc = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (pid > 0 && read(exec_result, &rc, sizeof(rc)) > 0)
		(void)waitpid(pid, NULL, 0);
	esc_process_group_track(process_group, ESC_MAX(pid, 0));
	return rc < 0 ? rc : pid;
}

static const char *hint_for(int rc) {
	if (rc == -E2BIG)
		return "; put large values under files";
	return rc == -ENOEXEC || rc == -ENOENT ? "; a script needs a #! line that names a program"
					       : "";
}

static int cannot_run(const struct esc_child *child, int rc, struct esc_err *err) {
	return esc_fail(err, rc, "cannot run %s: %s%s", ESC_QUOTE_TEXT(child->path), strerror(-rc),
			hint_for(rc));
}

pid_t esc_child_start(const struct esc_child *child, const struct esc_relay *relay,
		      const struct esc_signal_state *inherited, struct esc_err *err) {
	pid_t pid = start(child, relay, &(struct esc_process_group){ 0 }, inherited);
	return pid < 0 ? cannot_run(child, pid, err) : pid;
}

void esc_child_reap_others(pid_t spared) {
	for (;;) {
		siginfo_t info = { 0 };
		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD) < 0 ||
		    !info.si_pid || info.si_pid == spared)
			return;
		(void)waitpid(info.si_pid, NULL, 0);
	}
}

int esc_child_status(int status) {
	return WIFSIGNALED(status) ? STATUS_SIGNALED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The child monitor */

static int cannot_relay(int rc, struct esc_err *err) {
	return esc_fail(err, rc, "cannot pass on the command's output: %s", strerror(-rc));
}

int esc_child_monitor_open(struct esc_child_monitor *monitor, const struct esc_mask *mask,
			   struct esc_err *err) {
	int rc = mask ? esc_relay_open(&monitor->relay, mask) : 0;
	if (rc < 0)
		return cannot_relay(rc, err);
	has_group = monitor->process_group.is_open;
	take_signals(&monitor->inherited, &monitor->process_group);
	return 0;
}

/* Call this only once the child has ended. */
static void reap(struct esc_child_monitor *monitor) {
	recipient = 0;
	int status = 0;
	if (monitor->pid)
		monitor->status = waitpid(monitor->pid, &status, 0) > 0 ? esc_child_status(status)
									: EXIT_FAILURE;
	monitor->pid = 0;
}

int esc_child_monitor_start(struct esc_child_monitor *monitor, const struct esc_child *child,
			    struct esc_err *err) {
	block_signals();
	reap(monitor);
	pid_t pid = start(child, &monitor->relay, &monitor->process_group, &monitor->inherited);
	if (pid < 0) {
		monitor->status = EXIT_FAILURE;
		restore_signals(&monitor->inherited);
		return cannot_run(child, pid, err);
	}
	recipient = monitor->pid = pid;
	is_restarting = false;
	if (must_end) { /* the signal came between two children */
		alarm(0);
		esc_child_monitor_signal(monitor, SIGTERM);
	}
	sigset_t only_child;
	sigemptyset(&only_child);
	sigaddset(&only_child,
		  SIGCHLD); /* so that it cannot arrive between the check and the wait */
	sigprocmask(SIG_SETMASK, &only_child, NULL);
	return 0;
}

/* False if the child has ended. */
static bool wait_until(struct esc_child_monitor *monitor, int fd, int64_t deadline) {
	sigset_t none;
	sigemptyset(&none);
	for (bool is_over = false; monitor->pid && !has_ended(monitor->pid);) {
		if (is_over)
			return true;
		esc_child_reap_others(monitor->pid);
		esc_process_group_handle_stop(&monitor->process_group);
		is_over = esc_relay_step(&monitor->relay, &none, fd, deadline) ||
			  esc_clock_monotonic() >= deadline;
	}
	return false;
}

bool esc_child_monitor_wait(struct esc_child_monitor *monitor, int fd) {
	return wait_until(monitor, fd, INT64_MAX);
}

void esc_child_monitor_signal(const struct esc_child_monitor *monitor, int number) {
	if (monitor->pid)
		(void)kill(monitor->pid, number);
}

/* Waits for the rest of the group, after the child has ended. Returns true on a timeout. */
static bool wait_for_group(struct esc_child_monitor *monitor, int64_t deadline) {
	sigset_t none;
	sigemptyset(&none);
	reap(monitor);
	for (;;) {
		esc_child_reap_others(0);
		int64_t now = esc_clock_monotonic();
		if (!esc_process_group_is_alive(&monitor->process_group))
			return false;
		if (now >= deadline)
			return true;
		(void)esc_relay_step(&monitor->relay, &none, -1, now + GROUP_POLL);
	}
}

bool esc_child_monitor_stop(struct esc_child_monitor *monitor, int64_t grace) {
	is_restarting = true;
	if (!must_end)
		esc_child_monitor_signal(monitor, SIGTERM);
	int64_t now = esc_clock_monotonic(), deadline = now + ESC_MIN(grace, INT64_MAX - now);
	bool stays = wait_until(monitor, -1, now + ESC_MIN(grace / 2, HEAD_START));
	esc_process_group_signal(&monitor->process_group, SIGTERM, stays ? monitor->pid : 0);
	if (wait_until(monitor, -1, deadline) || wait_for_group(monitor, deadline)) {
		esc_child_monitor_signal(monitor, SIGKILL); /* it may have left the group */
		esc_process_group_signal(&monitor->process_group, SIGKILL, 0);
		(void)esc_child_monitor_wait(monitor, -1);
		(void)wait_for_group(monitor, esc_clock_monotonic() + KILL_TIMEOUT);
	}
	esc_process_group_track(&monitor->process_group, 0);
	return !must_end;
}

/* Processes that the child left running must neither keep our caller waiting nor lose their output,
 * so a background process goes on relaying it. */
static int relay_in_background(struct esc_relay *relay, const struct esc_signal_state *inherited) {
	pid_t pid = fork();
	if (pid != 0)
		return pid < 0 ? -errno : 0;
	(void)esc_secure_process(&(struct esc_err){ 0 });
	restore_signals(inherited);
	(void)signal(SIGPIPE, SIG_IGN);
	close(STDIN_FILENO);
	while (esc_relay_is_open(relay))
		(void)esc_relay_step(relay, NULL, -1, INT64_MAX);
	_exit(EXIT_SUCCESS);
}

int esc_child_monitor_finish(struct esc_child_monitor *monitor, int *ret_status,
			     struct esc_err *err) {
	struct esc_relay *relay = &monitor->relay;
	is_restarting = false;
	esc_relay_detach(relay);
	(void)esc_child_monitor_wait(monitor, -1);
	reap(monitor);
	*ret_status = monitor->status;
	esc_relay_drain(relay);
	int rc = esc_relay_is_open(relay) ? relay_in_background(relay, &monitor->inherited) : 0;
	rc = rc < 0 ? rc : relay->failure;
	return rc < 0 ? cannot_relay(rc, err) : 0;
}

void esc_child_monitor_done(struct esc_child_monitor *monitor) {
	esc_process_group_done(&monitor->process_group);
	esc_relay_done(&monitor->relay);
}
