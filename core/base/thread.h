/* Threads, scoped locks and signals. Only the main thread handles signals. The caller owns, and
 * must join or detach, each thread that it starts. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "core/base/clock.h"
#include "core/base/err.h"
#include "core/base/macros.h"

/* Starts a thread with every signal blocked. */
int esc_thread_start(pthread_t *ret, void *(*work)(void *context), void *context,
		     struct esc_err *err);

/* Blocks SIGTERM, SIGINT and SIGHUP in this thread and those that it starts, and ignores
 * SIGPIPE. */
void esc_signals_block_termination(void);
/* Blocks the same signals, and returns a non-blocking signalfd for them, or -1. */
int esc_signals_catch_termination(void);

/* Holds the mutex to the end of the block. */
#define ESC_LOCKED(mutex)                                                                          \
	ESC_AUTO(esc_unlock) __attribute__((unused)) pthread_mutex_t *held_ = esc_lock(mutex)

static inline pthread_mutex_t *esc_lock(pthread_mutex_t *mutex) {
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void esc_unlock(pthread_mutex_t **mutex) {
	pthread_mutex_unlock(*mutex);
}

/* Waits for a signal. False once the deadline, on the steady clock, has passed. */
static inline bool esc_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline) {
	struct timespec until = esc_timespec(deadline);
	return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, &until) == 0;
}
