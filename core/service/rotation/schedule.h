/* When an environment is rotated by itself. It has one schedule at most. Reading that takes `r`,
 * and changing it `rwx`. Times are since 1970, and 0 is never. */
#pragma once

#include "core/service/runtime/service.h"

enum {
	ESC_RUNS_KEPT = 100,
	ESC_CRON_BYTES_MAX = 500,
};

struct esc_timing {
	const char *cron; /* or NULL */
	int64_t once;
};

struct esc_schedule_run {
	const char *id;
	int64_t time;
	uint32_t revision;   /* the one that it made, or 0 */
	const char *failure; /* NULL if it succeeded; empty for a caller who may not rotate */
};

struct esc_schedule {
	const char *id; /* NULL if there is no schedule */
	struct esc_timing timing;
	struct esc_author_stamp set; /* each run is made as this user */
	int64_t next;
	struct esc_schedule_run *runs; /* oldest first */
	size_t run_count;
};

/* With no id, there need be none. The result lives in the arena. */
int esc_schedule_get(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *name, const char *id, struct esc_arena *arena,
		     struct esc_schedule *ret, struct esc_err *err);

struct esc_scheduling {
	struct esc_name name;
	const char *id;                  /* NULL makes a new one, and is then set to its id */
	const struct esc_timing *timing; /* NULL removes it */
	struct esc_arena *arena;
};

/* It has runs to come, and makes none. An edit leaves it so. */
bool esc_schedule_is_paused(const struct esc_schedule *schedule);
/* Whoever resumes it becomes the user whom it runs as. A single run whose time has passed is then
 * made at once. */
int esc_schedule_pause(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_name *name, const char *id, bool pause,
		       struct esc_err *err);

/* The caller becomes the user whom it runs as. */
int esc_schedule_change(struct esc_service *service, const struct esc_caller *caller,
			struct esc_scheduling *scheduling, struct esc_err *err);
