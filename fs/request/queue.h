/* Hands out slots, and queues the requests that could not be answered at once. Those wait for an
 * executor thread or, once parked, for a provider. A parked request holds no thread. The queue owns
 * its items and locks itself, so any thread may call it. */
#pragma once

#include "fs/shm/shared.h"

/* This process's private state for a slot. */
struct esc_queue_item {
	struct esc_slot *slot;
	int error;      /* if not 0, fail the request with this instead of running it */
	uint64_t wakes; /* the queue's count of wakes when an executor took it */

	/* Private to the queue. */
	enum esc_stage {
		ESC_NOT_QUEUED,
		ESC_QUEUED,
		ESC_PARKED
	} stage;
	struct fuse_in_header header;
	bool interrupted;
	struct esc_queue_item *next;
};

struct esc_queue;

/* Queues the requests that the last worker left in the slots. NULL if memory is short. */
struct esc_queue *esc_queue_new(struct esc_shared *shared);
void esc_queue_free(struct esc_queue *queue);

/* Waits for a free slot. */
struct esc_queue_item *esc_queue_take_free(struct esc_queue *queue);
/* Returns whether there is now more work than there are idle executors. */
bool esc_queue_add(struct esc_queue *queue, struct esc_queue_item *item);
/* Waits for work. NULL once the queue is closed and empty. */
struct esc_queue_item *esc_queue_take_work(struct esc_queue *queue);
void esc_queue_release(struct esc_queue *queue, struct esc_queue_item *item);

/* Parks a request, or queues it again if a wake came while it ran. Past a limit, it gets EAGAIN. */
void esc_queue_park(struct esc_queue *queue, struct esc_queue_item *item);
/* Queues every parked request again. Returns as esc_queue_add() does. */
bool esc_queue_wake(struct esc_queue *queue);
/* Records a FUSE_INTERRUPT. False if the request that it names is not in the queue. */
bool esc_queue_interrupt(struct esc_queue *queue, uint64_t unique);
/* Runs until the queue is closed. Fails parked requests that time out or whose callers are
 * dying. */
void esc_queue_watch_timeouts(struct esc_queue *queue);
/* Parked requests stay in their slots, for the next worker. */
void esc_queue_close(struct esc_queue *queue);

/* Whether a LOOKUP in that directory is pending. The kernel holds the directory's lock
 * meanwhile. */
bool esc_queue_has_lookup(struct esc_queue *queue, uint64_t directory);
/* Call these, from one thread, around a system call that takes that lock for writing. False means
 * try later. If a LOOKUP were parked meanwhile, the system call would wait for it and every other
 * lookup in the directory for the system call. So the kernel is told to restart that LOOKUP. */
bool esc_queue_reserve_dir(struct esc_queue *queue, uint64_t directory);
void esc_queue_release_dir(struct esc_queue *queue);
/* Whether a LOOKUP has been restarted for the present reservation of that directory. */
bool esc_queue_is_contended(struct esc_queue *queue, uint64_t directory);
size_t esc_queue_parked(struct esc_queue *queue);
