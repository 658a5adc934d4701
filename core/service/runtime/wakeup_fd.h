/* One descriptor that becomes readable when the store changes, a timer expires, or it is
 * signalled. Only esc_wakeup_fd_signal() may be called from another thread. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_wakeup_fd {
	int fd;
	int changes, event, timer;
	int64_t at;
};

/* Call esc_wakeup_fd_done() whatever the result. */
int esc_wakeup_fd_open(struct esc_wakeup_fd *wakeup, struct esc_service *service,
		       struct esc_err *err);
void esc_wakeup_fd_done(struct esc_wakeup_fd *wakeup);

void esc_wakeup_fd_signal(const struct esc_wakeup_fd *wakeup);
/* Makes the descriptor readable by that time on the steady clock. INT64_MAX is never. */
void esc_wakeup_fd_set(struct esc_wakeup_fd *wakeup, int64_t at);
/* Clears the pending events and the timer. */
void esc_wakeup_fd_reset(struct esc_wakeup_fd *wakeup);
