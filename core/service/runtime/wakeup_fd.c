#include "core/service/runtime/wakeup_fd.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "core/base/file.h"

static bool join(const struct esc_wakeup_fd *wakeup, int fd) {
	return fd >= 0 &&
	       epoll_ctl(wakeup->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }) == 0;
}

int esc_wakeup_fd_open(struct esc_wakeup_fd *wakeup, struct esc_service *service,
		       struct esc_err *err) {
	*wakeup = (struct esc_wakeup_fd){ .fd = -1,
					  .changes = esc_service_watch(service, err),
					  .event = -1,
					  .timer = -1,
					  .at = INT64_MAX };
	if (wakeup->changes < 0)
		return wakeup->changes;
	wakeup->fd = epoll_create1(EPOLL_CLOEXEC);
	wakeup->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	/* Credentials expire while the machine sleeps too. */
	wakeup->timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	return wakeup->fd >= 0 && join(wakeup, wakeup->changes) && join(wakeup, wakeup->event) &&
			       join(wakeup, wakeup->timer)
		       ? 0
		       : esc_fail_errno(err, "cannot make a descriptor");
}

void esc_wakeup_fd_done(struct esc_wakeup_fd *wakeup) {
	esc_fd_close(&wakeup->fd);
	esc_fd_close(&wakeup->changes);
	esc_fd_close(&wakeup->event);
	esc_fd_close(&wakeup->timer);
}

void esc_wakeup_fd_signal(const struct esc_wakeup_fd *wakeup) {
	(void)eventfd_write(wakeup->event, 1);
}

void esc_wakeup_fd_set(struct esc_wakeup_fd *wakeup, int64_t at) {
	if (at >= wakeup->at)
		return;
	wakeup->at = at;
	int64_t left = at - esc_clock_monotonic();
	const struct itimerspec once = { .it_value = esc_timespec(ESC_MAX(left, 1)) };
	(void)timerfd_settime(wakeup->timer, 0, &once, NULL);
}

void esc_wakeup_fd_reset(struct esc_wakeup_fd *wakeup) {
	esc_fd_drain(wakeup->changes);
	(void)eventfd_read(wakeup->event, &(eventfd_t){ 0 });
	(void)timerfd_settime(wakeup->timer, 0, &(struct itimerspec){ 0 }, NULL);
	wakeup->at = INT64_MAX;
}
