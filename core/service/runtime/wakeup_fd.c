#include "core/service/runtime/wakeup_fd.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "core/base/file.h"

static bool join(const struct esc_wakeup_fd *waker, int fd) {
	return fd >= 0 &&
	       epoll_ctl(waker->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }) == 0;
}

int esc_wakeup_fd_open(struct esc_wakeup_fd *waker, struct esc_service *service,
		       struct esc_err *err) {
	*waker = (struct esc_wakeup_fd){ .fd = -1,
					 .changes = esc_service_watch(service, err),
					 .bell = -1,
					 .timer = -1,
					 .at = INT64_MAX };
	if (waker->changes < 0)
		return waker->changes;
	waker->fd = epoll_create1(EPOLL_CLOEXEC);
	waker->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	/* Credentials expire while the machine sleeps too. */
	waker->timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	return waker->fd >= 0 && join(waker, waker->changes) && join(waker, waker->bell) &&
			       join(waker, waker->timer)
		       ? 0
		       : esc_fail_errno(err, "cannot make a descriptor");
}

void esc_wakeup_fd_done(struct esc_wakeup_fd *waker) {
	esc_fd_close(&waker->fd);
	esc_fd_close(&waker->changes);
	esc_fd_close(&waker->bell);
	esc_fd_close(&waker->timer);
}

void esc_wakeup_fd_ring(const struct esc_wakeup_fd *waker) {
	(void)eventfd_write(waker->bell, 1);
}

void esc_wakeup_fd_set(struct esc_wakeup_fd *waker, int64_t at) {
	if (at >= waker->at)
		return;
	waker->at = at;
	int64_t left = at - esc_clock_steady();
	const struct itimerspec once = { .it_value = esc_timespec(ESC_MAX(left, 1)) };
	(void)timerfd_settime(waker->timer, 0, &once, NULL);
}

void esc_wakeup_fd_hush(struct esc_wakeup_fd *waker) {
	esc_fd_drain(waker->changes);
	(void)eventfd_read(waker->bell, &(eventfd_t){ 0 });
	(void)timerfd_settime(waker->timer, 0, &(struct itimerspec){ 0 }, NULL);
	waker->at = INT64_MAX;
}
