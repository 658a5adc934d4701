/* Threads that run tasks. Each task is in a lane, and a lane has only a few threads at a time. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "core/api/server/server.h"

/* A kind, in the top byte, and a number. */
typedef uint64_t esc_lane;

enum esc_lane_kind {
	ESC_LANE_PUBLIC,
	ESC_LANE_CHORES,
	ESC_LANE_USER,
	ESC_LANE_ADDRESS,
};

static inline esc_lane esc_lane_of(enum esc_lane_kind kind, uint64_t number) {
	return (uint64_t)kind << 56 | (number & ((UINT64_C(1) << 56) - 1));
}

struct esc_task {
	esc_lane lane;
	void (*run)(struct esc_task *task);    /* on a thread of the workers */
	void (*finish)(struct esc_task *task); /* then in esc_workers_collect() */
	void *context;
	bool must_queue;
	TAILQ_ENTRY(esc_task) link;
};

TAILQ_HEAD(esc_tasks, esc_task);

struct esc_workers {
	int fd; /* can be read from when there is something to collect */
	pthread_mutex_t mutex;
	pthread_cond_t wanted;
	struct esc_tasks waiting, running, done;
	size_t idle, called; /* threads that sleep, and how many of them have been woken */
	bool is_stopping;
	size_t count;
	pthread_t threads[ESC_THREADS_MAX];
};

/* Call esc_workers_stop() whatever the result. */
int esc_workers_start(struct esc_workers *workers, struct esc_err *err);
/* Returns once every task has run and finished. */
void esc_workers_stop(struct esc_workers *workers);

void esc_workers_add(struct esc_workers *workers, struct esc_task *task);
/* For a task that runs. False if that lane is full: the task must return, and is run anew there. */
bool esc_workers_change_lane(struct esc_workers *workers, struct esc_task *task, esc_lane lane);
void esc_workers_collect(struct esc_workers *workers);
