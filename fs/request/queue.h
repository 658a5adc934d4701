/* The slots, and the requests in them that could not be answered at once: those that wait for a
 * worker, those that a worker has, and those that are parked until a provider answers. A parked
 * request holds no thread. */
#pragma once

#include "fs/shm/shared.h"

/* This process's own notes on a slot. */
struct esc_queue_item {
	struct esc_slot *slot;
	int error;      /* if not 0, the request is to be failed with it, and not run again */
	uint64_t wakes; /* the queue's count when a worker took it */

	/* The queue's own. */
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

/* The requests that are in the slots already are its first work. NULL if memory is short. */
struct esc_queue *esc_queue_new(struct esc_shared *shared);
void esc_queue_free(struct esc_queue *queue);

/* Waits for a free slot. */
struct esc_queue_item *esc_queue_take_free(struct esc_queue *queue);
/* Returns whether there is now more work than there are idle workers. */
bool esc_queue_add(struct esc_queue *queue, struct esc_queue_item *item);
/* Waits for work. NULL once the queue is closed and empty. */
struct esc_queue_item *esc_queue_take_work(struct esc_queue *queue);
void esc_queue_release(struct esc_queue *queue, struct esc_queue_item *item);

/* Parks what a worker has run, unless the queue has been woken since. Too many are refused. */
void esc_queue_park(struct esc_queue *queue, struct esc_queue_item *item);
/* Has all that are parked run again. Returns as esc_queue_add() does. */
bool esc_queue_wake(struct esc_queue *queue);
/* Notes that the caller has a signal. False if no such request is here. */
bool esc_queue_interrupt(struct esc_queue *queue, uint64_t unique);
/* Fails the parked requests whose time is up or whose callers are being ended, until it is closed.
 */
void esc_queue_watch_timeouts(struct esc_queue *queue);
/* What is parked stays in its slot. */
void esc_queue_close(struct esc_queue *queue);

/* Whether a lookup in that directory is here. The kernel holds the directory's lock meanwhile. */
bool esc_queue_has_lookup(struct esc_queue *queue, uint64_t directory);
/* For one caller at a time, around a call that takes that lock. False if it must be put off. A
 * lookup that comes to be parked meanwhile would hold up that call, and so the whole directory; it
 * is sent back to the kernel to be made again. */
bool esc_queue_reserve_dir(struct esc_queue *queue, uint64_t directory);
void esc_queue_release_dir(struct esc_queue *queue);
/* Whether a lookup has been sent back for the sake of the present claim on that directory. */
bool esc_queue_is_contended(struct esc_queue *queue, uint64_t directory);
size_t esc_queue_parked(struct esc_queue *queue);
