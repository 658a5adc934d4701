#include "core/base/thread.h"

#include <signal.h>
#include <sys/signalfd.h>

int esc_thread_start(pthread_t *ret, void *(*work)(void *context), void *context,
		     struct esc_err *err) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(ret, NULL, work, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error ? esc_fail(err, -error, "cannot start a thread: %s", strerror(error)) : 0;
}

static sigset_t termination_signals(void) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGHUP);
	return set;
}

void esc_signals_block_termination(void) {
	sigset_t set = termination_signals();
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
}

int esc_signals_catch_termination(void) {
	esc_signals_block_termination();
	sigset_t set = termination_signals();
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}
