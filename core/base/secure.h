/* Keeps plaintext out of core dumps, swap and freed memory. The first three functions change the
 * whole process, so call them from one thread only. The allocators are thread-safe, and the caller
 * frees what they return. */
#pragma once

#include "core/base/err.h"

/* Forbids core dumps and tracing, and locks all of the process's memory if it may lock without
 * limit. Locks do not survive fork(), so call it again in a child. */
int esc_secure_process(struct esc_err *err);
/* Restores the original rlimits in a child that is about to execute the user's program. execve
 * undoes the other settings. */
void esc_secure_restore_limits(void);
/* Sets the hard limit on core dumps to 0, for a process that never runs a user's program. */
void esc_disable_coredumps(void);

/* Like malloc, and locked as far as RLIMIT_MEMLOCK allows. */
void *esc_secure_alloc(size_t size);
/* Wipes the first `used` bytes, then frees. Accepts NULL. */
void esc_secure_free(void *memory, size_t used);

/* free() and realloc() that wipe what they give up, for libraries that accept custom allocators. */
void esc_wiping_free(void *memory);
void *esc_wiping_realloc(void *memory, size_t size);
