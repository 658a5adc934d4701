#include "core/service/alarm.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "core/base/file.h"

static bool join(const struct esc_alarm *alarm, int fd) {
	return fd >= 0 &&
	       epoll_ctl(alarm->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }) == 0;
}

int esc_alarm_open(struct esc_alarm *alarm, struct esc_service *service, struct esc_err *err) {
	*alarm = (struct esc_alarm){ -1, esc_service_watch(service, err), -1, -1, INT64_MAX };
	if (alarm->news < 0)
		return alarm->news;
	alarm->fd = epoll_create1(EPOLL_CLOEXEC);
	alarm->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	/* Credentials expire while the machine sleeps too. */
	alarm->timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	return alarm->fd >= 0 && join(alarm, alarm->news) && join(alarm, alarm->bell) &&
			       join(alarm, alarm->timer)
		       ? 0
		       : esc_fail_errno(err, "cannot make a descriptor");
}

void esc_alarm_done(struct esc_alarm *alarm) {
	esc_fd_close(&alarm->fd);
	esc_fd_close(&alarm->news);
	esc_fd_close(&alarm->bell);
	esc_fd_close(&alarm->timer);
}

void esc_alarm_ring(const struct esc_alarm *alarm) {
	(void)eventfd_write(alarm->bell, 1);
}

void esc_alarm_set(struct esc_alarm *alarm, int64_t at) {
	if (at >= alarm->at)
		return;
	alarm->at = at;
	int64_t left = at - esc_clock_steady();
	const struct itimerspec once = { .it_value = esc_timespec(ESC_MAX(left, 1)) };
	(void)timerfd_settime(alarm->timer, 0, &once, NULL);
}

void esc_alarm_hush(struct esc_alarm *alarm) {
	esc_fd_drain(alarm->news);
	(void)eventfd_read(alarm->bell, &(eventfd_t){ 0 });
	(void)timerfd_settime(alarm->timer, 0, &(struct itimerspec){ 0 }, NULL);
	alarm->at = INT64_MAX;
}
