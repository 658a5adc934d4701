/* One descriptor that can be read from once the store has news, a time has come, or it is rung. */
#pragma once

#include "core/service/service.h"

struct esc_alarm {
	int fd;
	int news, bell, timer;
	int64_t at;
};

/* Call esc_alarm_done() whatever the result. */
int esc_alarm_open(struct esc_alarm *alarm, struct esc_service *service, struct esc_err *err);
void esc_alarm_done(struct esc_alarm *alarm);

/* From any thread. */
void esc_alarm_ring(const struct esc_alarm *alarm);
/* Has it go off by that time on the steady clock, at the latest. INT64_MAX is never. */
void esc_alarm_set(struct esc_alarm *alarm, int64_t at);
/* Forgets all that has happened, and the time. */
void esc_alarm_hush(struct esc_alarm *alarm);
