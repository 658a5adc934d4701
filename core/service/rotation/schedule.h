/* When an environment is rotated by itself. It has one schedule at most. Reading that takes `r`,
 * and changing it `rwx`. Times are since 1970, and 0 is never. */
#pragma once

#include "core/service/rotation/schedule_note.h"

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
/* It has runs to come, and makes none. An edit leaves it so. */
bool esc_schedule_is_paused(const struct esc_schedule *schedule);
