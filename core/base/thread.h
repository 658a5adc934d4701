/* Threads, scoped locks and signals. Only the main thread handles signals. The caller owns, and
 * must join or detach, each thread that it starts. */
#pragma once

#include <pthread.h>

#include "core/base/err.h"

/* Starts a thread with every signal blocked. */
int esc_thread_start(pthread_t *ret, void *(*work)(void *context), void *context,
		     struct esc_err *err);
