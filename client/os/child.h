/* Runs the user's program as if it had been started in our place, and passes on its signals and
 * output. Only the main thread may call these functions, and other threads must block all
 * signals. */
#pragma once

#include "client/os/process_group.h"
#include "client/os/relay.h"

struct esc_child {
	const char *path;
	const char **arguments, **variables; /* each ends with NULL */
};

/* The signal mask and dispositions that this process inherited, and that the child gets too. */
struct esc_signal_state {
	sigset_t blocked, ignored;
};

/* Finds a command as a shell would, on our own PATH. */
int esc_child_find(const char *command, struct esc_arena *arena, const char **ret,
		   struct esc_err *err);
void esc_signal_state_save(struct esc_signal_state *ret);
/* Returns the pid, or -errno. Block all signals first. The child is killed if this thread ends. */
pid_t esc_child_start(const struct esc_child *child, const struct esc_relay *relay,
		      const struct esc_signal_state *inherited, struct esc_err *err);
/* The exit status for a wait() status: the child's own, or 128 plus the signal that killed it. */
int esc_child_status(int status);

/* Reaps each child of this thread that has ended, except `spared`. For pid 1 and a subreaper that
 * includes orphans. Plug-ins belong to other threads, which wait for them. */
void esc_child_reap_others(pid_t spared);

/* Runs one child at a time, forwards signals to it, and relays its output. A process has at most
 * one monitor, and should exit soon after it, because the signal handlers stay installed. */
struct esc_child_monitor {
	struct esc_signal_state inherited;
	struct esc_relay relay;
	struct esc_process_group
		process_group; /* open it first to give each child a process group */
	pid_t pid;
	int status; /* of the last child that was reaped */
};

#define ESC_CHILD_MONITOR(name)                                                                    \
	ESC_AUTO(esc_child_monitor_done) struct esc_child_monitor name = { 0 }

/* Without a mask, the children write straight to our output. */
int esc_child_monitor_open(struct esc_child_monitor *monitor, const struct esc_mask *mask,
			   struct esc_err *err);
int esc_child_monitor_start(struct esc_child_monitor *monitor, const struct esc_child *child,
			    struct esc_err *err);
/* True once there is something to read from `fd`, which may be -1. False if the child has ended. */
bool esc_child_monitor_wait(struct esc_child_monitor *monitor, int fd);
void esc_child_monitor_signal(const struct esc_child_monitor *monitor, int number);
/* Ends the child and then any rest of its group, with TERM and, after the grace, KILL. Returns
 * whether another may be started: not if we have been asked to stop. */
bool esc_child_monitor_stop(struct esc_child_monitor *monitor, int64_t grace);
/* Waits for the last child, and passes on the rest of its output. */
int esc_child_monitor_finish(struct esc_child_monitor *monitor, int *ret_status,
			     struct esc_err *err);
void esc_child_monitor_done(struct esc_child_monitor *monitor);
