/* What /proc tells of a calling process. Nothing here sends the mount a request, so any thread may
 * call these, also from a handler. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/proc.h"

/* Whether SIGHUP, SIGINT, SIGQUIT, SIGKILL or SIGTERM is pending. True too if /proc does not
 * say. */
bool esc_has_fatal_signal(pid_t tid);
/* The status, as wait(2) gives it, of a thread that is exiting. 0 for any other. */
int esc_exit_status(pid_t tid);
/* 0 if it is unknown. */
pid_t esc_parent_of(pid_t pid);
/* Whether the process runs one of these programs, given as "a|b", perhaps from a multi-call
 * binary. */
bool esc_runs_program(pid_t pid, const char *names);
/* Whether `closer` is the opener or one of its descendants, and none of them still has the file
 * open for writing. False if that cannot be seen. */
bool esc_is_last_close(pid_t opener, pid_t closer, dev_t device, ino_t ino);
/* False only if the thread is seen in a system call that adds no inotify or fanotify watch. */
bool esc_may_be_adding_watch(pid_t tid);
