#include "client/os/process_group.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/os/daemon.h"
#include "client/os/files.h"
#include "core/base/file.h"

enum {
	RETRY_MILLISECONDS = 200
};

/* In the watchdog: kills the last group that it was told of. */
static void kill_when_orphaned(const char *unused) {
	(void)unused;
	pid_t group = 0;
	for (pid_t next; read(STDIN_FILENO, &next, sizeof(next)) == sizeof(next);)
		group = next;
	if (group > 0)
		(void)kill(-group, SIGKILL);
}

int esc_job_open(struct esc_job *job, bool wants_terminal, struct esc_err *err) {
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return esc_fail_errno(err, "cannot prepare a process group");
	pid_t pid = esc_watchdog_start(kill_when_orphaned, NULL, &job->lifeline, err);
	if (pid < 0)
		return pid;
	job->is_open = true;
	job->wants_terminal = wants_terminal;
	job->terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
	return 0;
}

/* Moves the terminal to another group, if the first has it. */
static bool pass_terminal(const struct esc_job *job, pid_t from, pid_t to) {
	sigset_t stop, before;
	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	sigprocmask(SIG_BLOCK, &stop, &before);
	bool has_moved = tcgetpgrp(job->terminal) == from && tcsetpgrp(job->terminal, to) == 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_moved;
}

static void tell_guard(const struct esc_job *job, pid_t group) {
	(void)send(job->lifeline, &group, sizeof(group), MSG_NOSIGNAL | MSG_DONTWAIT);
}

int esc_job_enter(const struct esc_job *job) {
	if (!job->is_open)
		return 0;
	pid_t former = getpgrp();
	if (setpgid(0, 0) < 0)
		return -errno;
	tell_guard(job, getpid());
	if (job->wants_terminal)
		(void)pass_terminal(job, former, getpid());
	return 0;
}

void esc_job_track(struct esc_job *job, pid_t group) {
	if (!job->is_open)
		return;
	if (job->group)
		(void)pass_terminal(job, job->group, getpgrp());
	if (!group)
		tell_guard(job, 0);
	job->group = group;
}

/* Stops our own group, so that the shell sees it, and returns once that is continued. */
static void stop_with(int number) {
	struct sigaction before;
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);
	sigset_t stop, blocked;
	sigemptyset(&stop);
	sigaddset(&stop, number);
	sigprocmask(SIG_UNBLOCK, &stop, &blocked);
	(void)kill(0, number);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	sigaction(number, &before, NULL);
}

void esc_job_tend(struct esc_job *job) {
	siginfo_t info = { 0 };
	if (!job->group || job->terminal < 0 ||
	    waitid(P_PID, (id_t)job->group, &info, WSTOPPED | WNOHANG) < 0 || !info.si_pid ||
	    info.si_status == SIGSTOP)
		return;
	bool needs_terminal = info.si_status != SIGTSTP;
	if (!needs_terminal || !pass_terminal(job, getpgrp(), job->group)) {
		bool had_terminal = pass_terminal(job, job->group, getpgrp());
		stop_with(info.si_status);
		/* An orphaned group cannot be stopped, and the child would ask again at once. */
		if ((had_terminal || needs_terminal) && !pass_terminal(job, getpgrp(), job->group))
			(void)poll(NULL, 0, RETRY_MILLISECONDS);
	}
	(void)kill(-job->group, SIGCONT);
}

void esc_job_signal(const struct esc_job *job, int number, pid_t spared) {
	if (job->group && !spared)
		(void)kill(-job->group, number);
	if (!job->group || !spared)
		return;
	ESC_FD(proc) = esc_directory_enter(AT_FDCWD, "/proc");
	ESC_ARENA(arena);
	struct esc_directory entries;
	(void)esc_directory_read(proc, &arena, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		uint32_t pid;
		if (esc_str_to_u32(esc_str_of(entries.names[i]), &pid) && (pid_t)pid != spared &&
		    getpgid((pid_t)pid) == job->group)
			(void)kill((pid_t)pid, number);
	}
}

bool esc_job_is_alive(const struct esc_job *job) {
	return job->group && kill(-job->group, 0) == 0;
}

void esc_job_done(struct esc_job *job) {
	if (!job->is_open)
		return;
	esc_job_track(job, 0);
	close(job->lifeline);
	esc_fd_close(&job->terminal);
	job->is_open = false;
}
