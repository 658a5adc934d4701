/* Threads that run tasks. Each task is in a lane, and a lane has only a few threads at a time. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "core/api/http/server.h"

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

/* Counts as a thread of its lane, for what a task has left behind. */
struct esc_seat {
	esc_lane lane;
	bool is_taken;
	TAILQ_ENTRY(esc_seat) link;
};

struct esc_task {
	esc_lane lane;
	void (*run)(struct esc_task *task);    /* on a thread of the workers */
	void (*finish)(struct esc_task *task); /* then in esc_workers_collect() */
	void *context;
	struct esc_seat *seat; /* if `run` sets it, it is taken until esc_workers_vacate() */
	bool must_queue;
	TAILQ_ENTRY(esc_task) link;
};

TAILQ_HEAD(esc_tasks, esc_task);

struct esc_workers {
	int fd; /* can be read from when there is something to collect */
	pthread_mutex_t mutex;
	pthread_cond_t wanted;
	struct esc_tasks waiting, running, done;
	TAILQ_HEAD(, esc_seat) seats;
	size_t idle, called; /* threads that sleep, and how many of them have been woken */
	bool ignores_seats, is_stopping;
	size_t count;
	pthread_t threads[ESC_THREADS_MAX];
};

/* Call esc_workers_stop() whatever the result. */
int esc_workers_start(struct esc_workers *workers, struct esc_err *err);
/* Returns once every task has run and finished. */
void esc_workers_stop(struct esc_workers *workers);

void esc_workers_add(struct esc_workers *workers, struct esc_task *task);
/* For a task that runs. ESC_PENDING if that lane is full: the task must return, and is run anew
 * there. ESC_OVERLOADED, and it stays where it is, if that many wait there already. */
int esc_workers_change_lane(struct esc_workers *workers, struct esc_task *task, esc_lane lane,
			    size_t queue_max);
/* Does nothing unless it is taken. */
void esc_workers_vacate(struct esc_workers *workers, struct esc_seat *seat);
/* From now on no task waits for a seat to be vacated. */
void esc_workers_ignore_seats(struct esc_workers *workers);
void esc_workers_collect(struct esc_workers *workers);
