/* Runs jobs on threads of their own, so many at a time, and fewer for any one owner: an environment
 * whose providers hang must not hold up the others. Hold the mutex for every call. */
#pragma once

#include <pthread.h>

#include "core/model/event.h"

enum {
	ESC_JOBS_MAX = 256,
	ESC_JOBS_OF_ONE_MAX = 32,
};

struct esc_job {
	struct esc_id owner;
	/* It is called without the mutex, and then the job is the caller's again. */
	void (*run)(struct esc_job *job);
	struct esc_job *next;
};

/* Start it zeroed, but for the mutex. */
struct esc_runner {
	pthread_mutex_t *mutex;
	struct esc_job *first, *last; /* waiting */
	struct esc_hand {
		struct esc_runner *runner;
		pthread_t thread;
		enum {
			ESC_HAND_UNUSED,
			ESC_HAND_BUSY,
			ESC_HAND_ENDED
		} state;
		struct esc_id owner;
		struct esc_job *job;
	} hands[ESC_JOBS_MAX];
};

/* Returns 0, or -errno if there is no thread for it. */
int esc_runner_add(struct esc_runner *runner, struct esc_job *job);
/* Waits for every job, letting go of the mutex meanwhile. None may be added. */
void esc_runner_finish(struct esc_runner *runner);
