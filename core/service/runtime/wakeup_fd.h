/* One descriptor that can be read from once the store has news, a time has come, or it is rung. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_waker {
	int fd;
	int news, bell, timer;
	int64_t at;
};

/* Call esc_waker_done() whatever the result. */
int esc_waker_open(struct esc_waker *waker, struct esc_service *service, struct esc_err *err);
void esc_waker_done(struct esc_waker *waker);

/* From any thread. */
void esc_waker_ring(const struct esc_waker *waker);
/* Has it go off by that time on the steady clock, at the latest. INT64_MAX is never. */
void esc_waker_set(struct esc_waker *waker, int64_t at);
/* Forgets all that has happened, and the time. */
void esc_waker_hush(struct esc_waker *waker);
