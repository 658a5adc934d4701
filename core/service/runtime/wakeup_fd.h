/* One descriptor that can be read from once the store has news, a time has come, or it is rung. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_wakeup_fd {
	int fd;
	int changes, bell, timer;
	int64_t at;
};

/* Call esc_wakeup_fd_done() whatever the result. */
int esc_wakeup_fd_open(struct esc_wakeup_fd *waker, struct esc_service *service,
		       struct esc_err *err);
void esc_wakeup_fd_done(struct esc_wakeup_fd *waker);

/* From any thread. */
void esc_wakeup_fd_ring(const struct esc_wakeup_fd *waker);
/* Has it go off by that time on the steady clock, at the latest. INT64_MAX is never. */
void esc_wakeup_fd_set(struct esc_wakeup_fd *waker, int64_t at);
/* Forgets all that has happened, and the time. */
void esc_wakeup_fd_hush(struct esc_wakeup_fd *waker);
