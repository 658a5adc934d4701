#include "client/os/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/secure.h"

enum {
	PARENT_FD = STDERR_FILENO + 1
};

struct esc_daemon esc_daemon_take_environment(void) {
	struct esc_daemon daemon = { .parent = -1, .manager = { .sun_family = AF_UNIX } };
	const char *name = getenv("NOTIFY_SOCKET");
	if (name && strlen(name) <= sizeof(daemon.manager.sun_path)) {
		daemon.manager_len = strlen(name);
		memcpy(daemon.manager.sun_path, name, daemon.manager_len);
		if (name[0] == '@') /* the abstract namespace */
			daemon.manager.sun_path[0] = '\0';
	}
	unsetenv("NOTIFY_SOCKET");
	return daemon;
}

static int await_child(pid_t child, int pipe, struct esc_err *err) {
	char ready;
	if (read(pipe, &ready, 1) == 1)
		return 0;
	int status = 0;
	if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
		return esc_fail(err, -ECHILD, "the mount ended as it started: %s",
				strsignal(WTERMSIG(status)));
	return -ECHILD;
}

int esc_daemon_start(struct esc_daemon *daemon, struct esc_err *err) {
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return esc_fail_errno(err, "cannot make a pipe");
	pid_t child = fork();
	if (child != 0) {
		int rc = child < 0 ? esc_fail_errno(err, "cannot start a process") : 0;
		close(ends[1]);
		ESC_FD(pipe) = ends[0];
		return rc < 0 ? rc : await_child(child, pipe, err);
	}
	/* An inherited pipe or lock would be held for as long as the mount lasts. */
	daemon->parent = ends[1] == PARENT_FD ? PARENT_FD : dup3(ends[1], PARENT_FD, O_CLOEXEC);
	closefrom(PARENT_FD + 1);
	setsid();
	int rc = esc_secure_process(err);
	return rc < 0 ? rc : 1;
}

void esc_daemon_detach(void) {
	ESC_FD(null) = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	if (chdir("/") < 0)
		esc_daemon_log("cannot leave the working directory");
}

/* One datagram, as sd_notify(3) describes it. */
static void tell_systemd(const struct esc_daemon *daemon) {
	if (!daemon->manager_len)
		return;
	ESC_FD(fd) = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct esc_str message = ESC_STR("READY=1");
	(void)sendto(fd, message.ptr, message.len, MSG_NOSIGNAL,
		     (const struct sockaddr *)&daemon->manager,
		     (socklen_t)(offsetof(struct sockaddr_un, sun_path) + daemon->manager_len));
}

void esc_daemon_ready(void *context) {
	struct esc_daemon *daemon = context;
	if (daemon->parent < 0) {
		tell_systemd(daemon);
		return;
	}
	esc_daemon_detach();
	(void)esc_fd_write(daemon->parent, ESC_STR("!"));
	esc_fd_close(&daemon->parent);
}

void esc_daemon_log(const char *message) {
	openlog("escfs", LOG_PID, LOG_DAEMON);
	syslog(LOG_ERR, "%s", message);
}

pid_t esc_watchdog_start(void (*run)(const char *context), const char *context, int *ret_fd,
			 struct esc_err *err) {
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return esc_fail_errno(err, "cannot make a pipe");
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t pid = fork();
	if (pid == 0) {
		(void)esc_secure_process(&(struct esc_err){ 0 });
		if (dup2(ends[0], STDIN_FILENO) < 0)
			_exit(EXIT_FAILURE);
		closefrom(STDOUT_FILENO); /* or a reader of our output would wait for it */
		run(context);
		_exit(EXIT_SUCCESS);
	}
	int rc = pid < 0 ? esc_fail_errno(err, "cannot start a process") : 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
	if (rc < 0) {
		close(ends[1]);
		return rc;
	}
	(void)setpgid(pid, pid); /* a SIGKILL for our whole group must spare it */
	*ret_fd = ends[1];
	return pid;
}
