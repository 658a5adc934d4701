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

void esc_hold_endings(void) {
	sigset_t set = endings();
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
}

int esc_catch_endings(void) {
	esc_hold_endings();
	sigset_t set = endings();
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}
