/* What /proc tells of a caller, and the signals of this process. Nothing here sends the mount a
 * request. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/proc.h"

/* Whether a signal waits for it that is meant to end it, or that cannot be seen. */
bool esc_has_fatal_signal(pid_t tid);
/* The status, as wait(2) gives it, of a thread that is exiting. 0 for any other. */
int esc_exit_status(pid_t tid);
/* 0 if it is unknown. */
pid_t esc_parent_of(pid_t pid);
/* Whether it runs one of these programs, given as "a|b", perhaps from a multi-call binary. */
bool esc_runs_program(pid_t pid, const char *names);
/* Whether `closer` is the opener or one of its descendants, and none of them still has the file
 * open for writing. False if that cannot be seen. */
bool esc_is_last_close(pid_t opener, pid_t closer, dev_t device, ino_t ino);
/* False only if it is seen to be in some other system call. */
bool esc_may_be_adding_watch(pid_t tid);
