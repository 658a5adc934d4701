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
	pid_t pgid = 0;
	for (pid_t next; read(STDIN_FILENO, &next, sizeof(next)) == sizeof(next);)
		pgid = next;
	if (pgid > 0)
		(void)kill(-pgid, SIGKILL);
}

int esc_process_group_open(struct esc_process_group *group, bool wants_terminal,
			   struct esc_err *err) {
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return esc_fail_errno(err, "cannot prepare a process group");
	pid_t pid = esc_watchdog_start(kill_when_orphaned, NULL, &group->watchdog_fd, err);
	if (pid < 0)
		return pid;
	group->is_open = true;
	group->wants_terminal = wants_terminal;
	group->terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
	return 0;
}

/* Moves the terminal to another group, if the first has it. */
static bool pass_terminal(const struct esc_process_group *group, pid_t from, pid_t to) {
	sigset_t stop, before;
	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	sigprocmask(SIG_BLOCK, &stop, &before);
	bool has_moved = tcgetpgrp(group->terminal) == from && tcsetpgrp(group->terminal, to) == 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_moved;
}

static void tell_watchdog(const struct esc_process_group *group, pid_t pgid) {
	(void)send(group->watchdog_fd, &pgid, sizeof(pgid), MSG_NOSIGNAL | MSG_DONTWAIT);
}

int esc_process_group_enter(const struct esc_process_group *group) {
	if (!group->is_open)
		return 0;
	pid_t former = getpgrp();
	if (setpgid(0, 0) < 0)
		return -errno;
	tell_watchdog(group, getpid());
	if (group->wants_terminal)
		(void)pass_terminal(group, former, getpid());
	return 0;
}

void esc_process_group_track(struct esc_process_group *group, pid_t pgid) {
	if (!group->is_open)
		return;
	if (group->pgid)
		(void)pass_terminal(group, group->pgid, getpgrp());
	if (!pgid)
		tell_watchdog(group, 0);
	group->pgid = pgid;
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

void esc_process_group_handle_stop(struct esc_process_group *group) {
	siginfo_t info = { 0 };
	if (!group->pgid || group->terminal < 0 ||
	    waitid(P_PID, (id_t)group->pgid, &info, WSTOPPED | WNOHANG) < 0 || !info.si_pid ||
	    info.si_status == SIGSTOP)
		return;
	bool needs_terminal = info.si_status != SIGTSTP;
	if (!needs_terminal || !pass_terminal(group, getpgrp(), group->pgid)) {
		bool had_terminal = pass_terminal(group, group->pgid, getpgrp());
		stop_with(info.si_status);
		/* An orphaned group cannot be stopped, and the child would ask again at once. */
		if ((had_terminal || needs_terminal) &&
		    !pass_terminal(group, getpgrp(), group->pgid))
			(void)poll(NULL, 0, RETRY_MILLISECONDS);
	}
	(void)kill(-group->pgid, SIGCONT);
}

void esc_process_group_signal(const struct esc_process_group *group, int number, pid_t spared) {
	if (group->pgid && !spared)
		(void)kill(-group->pgid, number);
	if (!group->pgid || !spared)
		return;
	ESC_FD(proc) = esc_directory_enter(AT_FDCWD, "/proc");
	ESC_ARENA(arena);
	struct esc_directory entries;
	(void)esc_directory_read(proc, &arena, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		uint32_t pid;
		if (esc_str_to_u32(esc_str_of(entries.names[i]), &pid) && (pid_t)pid != spared &&
		    getpgid((pid_t)pid) == group->pgid)
			(void)kill((pid_t)pid, number);
	}
}

bool esc_process_group_is_alive(const struct esc_process_group *group) {
	return group->pgid && kill(-group->pgid, 0) == 0;
}

void esc_process_group_done(struct esc_process_group *group) {
	if (!group->is_open)
		return;
	esc_process_group_track(group, 0);
	close(group->watchdog_fd);
	esc_fd_close(&group->terminal);
	group->is_open = false;
}
