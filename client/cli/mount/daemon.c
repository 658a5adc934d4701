#include "client/cli/mount/daemon.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/secure.h"

enum {
	PARENT_FD = STDERR_FILENO + 1
};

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

/* One datagram, as sd_notify(3) describes it. A leading @ means the abstract namespace. */
static void tell_systemd(void) {
	const char *name = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t len = name ? strlen(name) : 0;
	if (!len || len > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, name, len);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	ESC_FD(fd) = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct esc_str news = ESC_STR("READY=1");
	(void)sendto(fd, news.ptr, news.len, MSG_NOSIGNAL, (struct sockaddr *)&address,
		     (socklen_t)(offsetof(struct sockaddr_un, sun_path) + len));
}

void esc_daemon_ready(void *context) {
	struct esc_daemon *daemon = context;
	if (daemon->parent < 0) {
		tell_systemd();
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
