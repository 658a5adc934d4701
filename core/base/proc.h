/* What /proc tells of another process. */
#pragma once

#include <sys/types.h>

#include "core/base/arena.h"

/* The thread's directory, or -1. */
int esc_thread_open(pid_t tid);
/* What follows a label such as "\nTgid:" in its status, to the end of the line; or NULL. */
const char *esc_status_field(int directory, const char *label, struct esc_arena *arena);

/* When it started, in clock ticks since the boot, which tells it from an earlier one of that pid. 0
 * if it has ended, even if it has not been reaped. */
uint64_t esc_process_start(pid_t pid);

/* Whether its pid namespace is this process's. Unlike the link in /proc/PID/ns, this can be told of
 * a process that cannot be traced. */
bool esc_is_neighbour(pid_t pid);
