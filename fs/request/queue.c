#include "fs/request/queue.h"

#include <stdlib.h>

#include "core/base/limits.h"
#include "core/base/thread.h"
#include "fs/request/kernel.h"
#include "fs/request/process.h"

/* Time for three provider calls in a row: a login, a read that uses it, and one more. */
#define PARKING_TIME (3 * ESC_CALL_SECONDS_MAX * ESC_SECOND)
/* How long the kernel may take to send a restarted LOOKUP again. */
#define RESTART_TIME (100 * ESC_MILLISECOND)
#define SIGNAL_POLL (10 * ESC_MILLISECOND)

enum {
	PARKED_BY_ONE_MAX = 1024,
	PARKED_MAX = ESC_SLOTS - 1024, /* the rest is for requests that can be answered */
};

struct esc_queue {
	pthread_mutex_t mutex;
	pthread_cond_t work, slot_freed, timeout_wake;
	bool closed;
	int64_t parking_time;
	struct esc_shared *shared;
	struct esc_queue_item *free; /* a stack, so that few slots are ever touched */
	struct esc_queue_item *first, *last;
	size_t waiting, idle, parked;
	uint64_t wakes;
	uint64_t reserved_dir; /* a directory, or 0 */
	bool is_contended;
	/* The threads whose lookups were last restarted, and when. */
	uint32_t restarted[64];
	size_t restarted_count;
	int64_t restarted_at;
	struct esc_queue_item items[ESC_SLOTS];
};

static struct esc_queue_item *end_of(struct esc_queue *queue) {
	return queue->items + queue->shared->slots_used;
}

void esc_queue_free(struct esc_queue *queue) {
	free(queue);
}

struct esc_queue_item *esc_queue_take_free(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	struct esc_shared *shared = queue->shared;
	while (!queue->free && shared->slots_used == ESC_SLOTS)
		pthread_cond_wait(&queue->slot_freed, &queue->mutex);
	struct esc_queue_item *item = queue->free;
	if (item) {
		queue->free = item->next;
	} else {
		item = end_of(queue);
		item->slot = &shared->slots[shared->slots_used++];
	}
	/* Fault the pages in now. If this process is killed while the kernel handles a page fault
	 * in read(), the kernel fails the request. */
	memset(item->slot->request, 0, sizeof(item->slot->request));
	return item;
}

void esc_queue_release(struct esc_queue *queue, struct esc_queue_item *item) {
	ESC_LOCKED(&queue->mutex);
	*item = (struct esc_queue_item){ .slot = item->slot, .next = queue->free };
	queue->free = item;
	pthread_cond_signal(&queue->slot_freed);
}

static void enqueue(struct esc_queue *queue, struct esc_queue_item *item, int error) {
	queue->parked -= item->stage == ESC_PARKED;
	item->stage = ESC_QUEUED;
	item->error = error;
	item->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = item;
	queue->last = item;
	queue->waiting++;
	pthread_cond_signal(&queue->work);
}

bool esc_queue_add(struct esc_queue *queue, struct esc_queue_item *item) {
	ESC_LOCKED(&queue->mutex);
	item->header = *esc_slot_header(item->slot);
	enqueue(queue, item, 0);
	return queue->waiting > queue->idle;
}

struct esc_queue *esc_queue_new(struct esc_shared *shared) {
	struct esc_queue *queue = calloc(1, sizeof(*queue));
	if (!queue)
		return NULL;
	queue->shared = shared;
	/* Half of the kernel's limit, which leaves time for a replay by the next worker. */
	int64_t timeout = esc_kernel_request_timeout();
	queue->parking_time = timeout ? ESC_MIN(timeout / 2, PARKING_TIME) : PARKING_TIME;
	pthread_mutex_init(&queue->mutex, NULL);
	pthread_cond_init(&queue->work, NULL);
	pthread_cond_init(&queue->slot_freed, NULL);
	pthread_cond_init(&queue->timeout_wake, NULL);
	for (size_t i = shared->slots_used; i-- > 0;) {
		struct esc_queue_item *item = &queue->items[i];
		struct esc_slot *slot = item->slot = &shared->slots[i];
		if (!esc_slot_header(slot)->len) {
			esc_queue_release(queue, item);
			continue;
		}
		/* The last worker may have read the request's INTERRUPT, which comes only
		 * once. */
		item->interrupted = esc_slot_header(slot)->pid;
		slot->since = esc_clock_monotonic();
		esc_queue_add(queue, item);
	}
	return queue;
}

struct esc_queue_item *esc_queue_take_work(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->idle++;
	while (!queue->first && !queue->closed)
		pthread_cond_wait(&queue->work, &queue->mutex);
	queue->idle--;
	struct esc_queue_item *item = queue->first;
	if (item) {
		queue->first = item->next;
		queue->waiting--;
		item->wakes = queue->wakes;
	}
	return item;
}

static bool has_room_to_park(struct esc_queue *queue, uint32_t uid) {
	size_t count = 0;
	if (queue->parked >= PARKED_BY_ONE_MAX)
		for (struct esc_queue_item *item = queue->items; item < end_of(queue); item++)
			count += item->stage == ESC_PARKED && item->header.uid == uid;
	return queue->parked < PARKED_MAX && count < PARKED_BY_ONE_MAX;
}

/* Whether to answer this LOOKUP with ECHILD, after which the kernel walks the path again, once.
 * ESTALE would do that too, but would use up the one retry that the open may need. */
static bool restart_lookup(struct esc_queue *queue, const struct fuse_in_header *header) {
	if (header->opcode != FUSE_LOOKUP || header->nodeid != queue->reserved_dir || !header->pid)
		return false;
	int64_t now = esc_clock_monotonic();
	if (now - queue->restarted_at > 10 * RESTART_TIME)
		queue->restarted_count = 0;
	for (size_t i = 0; i < queue->restarted_count; i++)
		if (queue->restarted[i] == header->pid)
			return false;
	if (queue->restarted_count == ESC_COUNT(queue->restarted))
		return false;
	queue->restarted[queue->restarted_count++] = header->pid;
	queue->restarted_at = now;
	queue->is_contended = true;
	return true;
}

void esc_queue_park(struct esc_queue *queue, struct esc_queue_item *item) {
	ESC_LOCKED(&queue->mutex);
	if (!has_room_to_park(queue, item->header.uid)) {
		enqueue(queue, item, -EAGAIN);
	} else if (restart_lookup(queue, &item->header)) {
		enqueue(queue, item, -ECHILD);
	} else if (item->wakes != queue->wakes && !queue->closed) {
		enqueue(queue, item, 0);
	} else {
		item->stage = ESC_PARKED;
		if (queue->parked++ == 0 || item->interrupted)
			pthread_cond_signal(&queue->timeout_wake);
	}
}

bool esc_queue_wake(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->wakes++;
	if (!queue->parked || queue->closed)
		return false;
	for (struct esc_queue_item *item = queue->items; item < end_of(queue); item++)
		if (item->stage == ESC_PARKED)
			enqueue(queue, item, 0);
	return queue->waiting > queue->idle;
}

bool esc_queue_interrupt(struct esc_queue *queue, uint64_t unique) {
	ESC_LOCKED(&queue->mutex);
	for (struct esc_queue_item *item = queue->items; item < end_of(queue); item++) {
		if (item->stage != ESC_NOT_QUEUED && item->header.unique == unique) {
			item->interrupted = true;
			pthread_cond_signal(&queue->timeout_wake);
			return true;
		}
	}
	return false;
}

/* The kernel sends INTERRUPT only for the first signal, which may be harmless, so the caller's
 * signals are polled from then on. This drops the queue's lock meanwhile. */
static bool caller_is_dying(struct esc_queue *queue, const struct esc_queue_item *item) {
	struct fuse_in_header header = item->header;
	pthread_mutex_unlock(&queue->mutex);
	bool ended = !header.pid || esc_has_fatal_signal((pid_t)header.pid);
	pthread_mutex_lock(&queue->mutex);
	return ended && item->stage == ESC_PARKED && item->header.unique == header.unique;
}

void esc_queue_watch_timeouts(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	while (!queue->closed) {
		int64_t now = esc_clock_monotonic(), next = now + ESC_SECOND;
		for (struct esc_queue_item *item = queue->items; item < end_of(queue); item++) {
			if (item->stage != ESC_PARKED)
				continue;
			if (item->interrupted)
				next = now + SIGNAL_POLL;
			if (now - item->slot->since > queue->parking_time)
				enqueue(queue, item, -EIO);
			else if (item->interrupted && caller_is_dying(queue, item))
				enqueue(queue, item, -EINTR);
		}
		if (queue->parked)
			esc_wait_until(&queue->timeout_wake, &queue->mutex, next);
		else if (!queue->closed)
			pthread_cond_wait(&queue->timeout_wake, &queue->mutex);
	}
}

void esc_queue_close(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->closed = true;
	pthread_cond_broadcast(&queue->work);
	pthread_cond_signal(&queue->timeout_wake);
}

static bool has_lookup(struct esc_queue *queue, uint64_t directory) {
	for (struct esc_queue_item *item = queue->items; item < end_of(queue); item++)
		if (item->stage != ESC_NOT_QUEUED && item->header.opcode == FUSE_LOOKUP &&
		    item->header.nodeid == directory)
			return true;
	return false;
}

bool esc_queue_has_lookup(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	return has_lookup(queue, directory) ||
	       esc_clock_monotonic() - queue->restarted_at < RESTART_TIME;
}

bool esc_queue_reserve_dir(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	queue->reserved_dir = has_lookup(queue, directory) ? 0 : directory;
	return queue->reserved_dir;
}

void esc_queue_release_dir(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->reserved_dir = 0;
	queue->is_contended = false;
}

bool esc_queue_is_contended(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	return queue->is_contended && queue->reserved_dir == directory;
}

size_t esc_queue_parked(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	return queue->parked;
}
