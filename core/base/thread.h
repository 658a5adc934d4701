/* Threads that leave signals to the main one. */
#pragma once

#include <pthread.h>

#include "core/base/err.h"

/* Starts a thread that takes no signal. */
int esc_thread_start(pthread_t *ret, void *(*work)(void *context), void *context,
		     struct esc_err *err);
