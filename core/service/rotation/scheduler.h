/* A thread that runs schedules when they are due, and sleeps otherwise. Any number may share a
 * store. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_scheduler;

/* The service must outlive it. The thread takes no signal. */
int esc_scheduler_start(struct esc_service *service, struct esc_scheduler **ret,
			struct esc_err *err);
/* A run that it cuts short is still due. Accepts NULL. */
void esc_scheduler_stop(struct esc_scheduler **scheduler);
