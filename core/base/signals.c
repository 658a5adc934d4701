#include "core/base/signals.h"

#include <signal.h>
#include <sys/signalfd.h>

static sigset_t endings(void) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGHUP);
	return set;
}

void esc_signals_block_termination(void) {
	sigset_t set = endings();
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
}

int esc_signals_catch_termination(void) {
	esc_signals_block_termination();
	sigset_t set = endings();
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}
