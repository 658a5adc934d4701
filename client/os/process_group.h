/* Runs a child in a process group of its own, so that everything it starts can be signalled.
 * This does what a shell does for a job: it hands over the terminal, handles Ctrl-Z, and kills
 * the group if we are killed. Only the main thread may call these functions. */
#pragma once

#include <sys/types.h>

#include "core/base/err.h"

/* A zeroed one is not in use, and these functions then do nothing. */
struct esc_process_group {
	bool is_open;
	bool wants_terminal; /* from the start, and not only once it tries to read */
	int terminal;        /* the controlling one, or -1 */
	int watchdog_fd;     /* to the watchdog, which kills the group if we are killed */
	pid_t pgid;          /* or 0 */
};

/* Also makes this process the one that adopts the orphans among its descendants. */
int esc_process_group_open(struct esc_process_group *group, bool wants_terminal,
			   struct esc_err *err);
/* For the child, after the fork, with all signals blocked. Returns 0 or -errno. */
int esc_process_group_enter(const struct esc_process_group *group);
/* Records the id of a new group or, with 0, that the last one has ended. */
void esc_process_group_track(struct esc_process_group *group, pid_t pgid);
/* If job control has stopped the group's leader, gives it the terminal or stops us too. */
void esc_process_group_handle_stop(struct esc_process_group *group);
/* Signals the group, except `spared` if that is not 0. Sparing a process needs /proc. */
void esc_process_group_signal(const struct esc_process_group *group, int number, pid_t spared);
/* Whether the group has a process that we may signal. */
bool esc_process_group_is_alive(const struct esc_process_group *group);
void esc_process_group_done(struct esc_process_group *group);
