#include "core/base/thread.h"

#include <signal.h>

int esc_thread_start(pthread_t *ret, void *(*work)(void *context), void *context,
		     struct esc_err *err) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(ret, NULL, work, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error ? esc_fail(err, -error, "cannot start a thread: %s", strerror(error)) : 0;
}
