/* Reads facts about another process from /proc. The caller closes any descriptor returned. The
 * functions are thread-safe. */
#pragma once

#include <sys/types.h>

#include "core/base/arena.h"

/* Opens the thread's directory in /proc. Returns the descriptor, or -1. */
int esc_thread_open(pid_t tid);
/* The rest of the line after a label such as "\nTgid:" in the directory's status file, or NULL. */
const char *esc_status_field(int directory, const char *label, struct esc_arena *arena);

/* The start time in clock ticks since boot, which distinguishes processes that reuse a pid. 0 if
 * the process has ended, even if it has not been reaped. */
uint64_t esc_process_start(pid_t pid);

/* Whether the process is in our pid namespace. Unlike a look at /proc/PID/ns, this works for a
 * process that cannot be traced. */
bool esc_is_in_our_pid_namespace(pid_t pid);
