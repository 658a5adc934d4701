/* Background processes: a daemon that reports a failure to start, and a watchdog that cleans up. */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "core/base/err.h"

struct esc_daemon {
	int parent; /* a pipe to the process that waits; -1 in the foreground */
	struct sockaddr_un manager;
	size_t manager_len; /* of its path; 0 if systemd does not wait */
};

/* Returns a daemon that is still in the foreground. It unsets NOTIFY_SOCKET, so that no later child
 * can notify systemd in the service's name. */
struct esc_daemon esc_daemon_take_environment(void);

/* Forks, so call it before any thread or store exists. Returns 1 in the child. The parent waits,
 * and returns 0 once the child is ready, or -ECHILD if it ends first, having printed why. */
int esc_daemon_start(struct esc_daemon *daemon, struct esc_err *err);
/* Lets go of the terminal and the working directory. */
void esc_daemon_detach(void);
/* Reports readiness to systemd or, after detaching, to the parent. The context is the daemon. */
void esc_daemon_ready(void *context);
/* Sends a line to the system log. */
void esc_daemon_log(const char *message);

/* Forks a process that cleans up after this one, even if this one is killed. `run` is called there
 * with every signal blocked, and with a socket as its only descriptor, standard input. That socket
 * ends when `*ret_fd` is closed. Returns the pid, or -errno. */
pid_t esc_watchdog_start(void (*run)(const char *context), const char *context, int *ret_fd,
			 struct esc_err *err);
