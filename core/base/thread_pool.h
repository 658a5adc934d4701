/* Runs tasks on threads, in the order in which they were added. Each task has a key, and one key
 * gets only a share of the threads, so tasks that hang under one key do not hold up the others.
 * Ownership: a task is borrowed until its `finish` is called. Threads: any may call these. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <sys/queue.h>

#include "core/base/err.h"

/* Counts as a running task of its key, for a resource that a task has left in use. */
struct esc_reservation {
	uint64_t key;
	bool is_held;
	TAILQ_ENTRY(esc_reservation) link;
};

struct esc_task {
	uint64_t key;
	void (*run)(struct esc_task *task);
	void (*finish)(struct esc_task *task); /* is called last, and may free the task */
	void *context;
	struct esc_reservation *reservation; /* if `run` sets it, it is held until its release */
	bool must_requeue;
	TAILQ_ENTRY(esc_task) link;
};

TAILQ_HEAD(esc_tasks, esc_task);

struct esc_thread_pool {
	size_t threads_max, key_threads_max;
	int fd; /* see esc_thread_pool_attach(); -1 without it */
	pthread_mutex_t mutex;
	pthread_cond_t wanted, thread_ended;
	struct esc_tasks waiting, running, done;
	TAILQ_HEAD(, esc_reservation) reservations;
	/* All threads, those that sleep or are starting, and how many of those are about to wake.
	 */
	size_t count, idle, waking;
	bool ignores_reservations, is_stopping;
	bool has_ended_thread;
	pthread_t ended_thread; /* the one that is yet to be joined */
};

/* A thread calls `finish` itself, and ends when it finds no work, so an idle pool has none. */
void esc_thread_pool_init(struct esc_thread_pool *pool, size_t threads_max, size_t key_threads_max);
/* Sets a new pool up for an event loop. Threads then stay, adding cannot fail, and `finish` is
 * called by esc_thread_pool_collect(), which is due whenever `fd` can be read. */
int esc_thread_pool_attach(struct esc_thread_pool *pool, struct esc_err *err);
void esc_thread_pool_collect(struct esc_thread_pool *pool);
/* Returns once every task has run and finished. None may be added after it is called. */
void esc_thread_pool_stop(struct esc_thread_pool *pool);

/* Fails only if the pool has no thread and cannot start one. */
int esc_thread_pool_add(struct esc_thread_pool *pool, struct esc_task *task);
/* Gives a running task another key. ESC_PENDING if that key has no thread to spare: the task must
 * return, and is run again later. ESC_OVERLOADED, with no change, if `queue_max` wait for it. */
int esc_thread_pool_rekey(struct esc_thread_pool *pool, struct esc_task *task, uint64_t key,
			  size_t queue_max);
/* Does nothing unless the reservation is held. */
void esc_thread_pool_release(struct esc_thread_pool *pool, struct esc_reservation *reservation);
/* From now on no task waits for a reservation to be released. */
void esc_thread_pool_ignore_reservations(struct esc_thread_pool *pool);
