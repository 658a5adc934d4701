/* When an environment is rotated by itself. It has one schedule at most. Reading that takes `r`,
 * and changing it `rwx`. Times are since 1970, and 0 is never. */
#pragma once

#include "core/service/runtime/service.h"
#include <stdatomic.h>

#include "core/service/rotation/schedule_store.h"

struct esc_schedule_args {
	struct esc_name name;
	const char *id; /* with none, there need be no schedule */
};

ESC_DECLARE_OP(esc_schedule_op, struct esc_schedule_args, struct esc_schedule);

struct esc_change_schedule_args {
	struct esc_name name;
	const char *id;                  /* NULL makes a new one */
	const struct esc_timing *timing; /* NULL removes it */
};

/* Gives the schedule's id. The caller becomes the user whom it runs as. */
ESC_DECLARE_OP(esc_change_schedule_op, struct esc_change_schedule_args, const char *);

struct esc_pause_schedule_args {
	struct esc_name name;
	const char *id;
	bool pause; /* or resume */
};

/* Whoever resumes it becomes the user whom it runs as. A single run whose time has passed is then
 * made at once. */
ESC_DECLARE_OP(esc_pause_schedule_op, struct esc_pause_schedule_args, struct esc_none);
/* Whether the schedule has runs to come but makes none. An edit leaves it paused. */
bool esc_schedule_is_paused(const struct esc_schedule *schedule);

/* Runs a schedule once, unless its due entry has changed since it was read. A rotation that fails
 * goes into the history, and still returns 0. */
int esc_schedule_run(struct esc_service *service, const struct esc_due_entry *due_entry,
		     const atomic_bool *abandoned, struct esc_err *err);

/* A thread that runs schedules when they are due, and sleeps otherwise. Any number may share a
 * store. */
struct esc_scheduler;

/* The service must outlive it. The thread takes no signal. */
int esc_scheduler_start(struct esc_service *service, struct esc_scheduler **ret,
			struct esc_err *err);
/* A run that it cuts short is still due. Accepts NULL. */
void esc_scheduler_stop(struct esc_scheduler **scheduler);
