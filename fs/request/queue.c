#include "fs/request/queue.h"

#include <stdlib.h>

#include "core/base/limits.h"
#include "core/base/lock.h"
#include "fs/request/kernel.h"
#include "fs/request/process.h"

/* Time for a login, a read with it, and one more. */
#define PARKING_TIME (3 * ESC_CALL_SECONDS_MAX * ESC_SECOND)
/* For a lookup that was sent back to come again. */
#define RETURN_TIME (100 * ESC_MILLISECOND)
#define SIGNAL_POLL (10 * ESC_MILLISECOND)

enum {
	PARKED_BY_ONE_MAX = 1024,
	PARKED_MAX = ESC_SLOTS - 1024, /* the rest is for requests that can be answered */
};

struct esc_queue {
	pthread_mutex_t mutex;
	pthread_cond_t work, slot_freed, attention;
	bool closed;
	int64_t parking_time;
	struct esc_shared *shared;
	struct esc_ticket *free; /* a stack, so that few slots are ever touched */
	struct esc_ticket *first, *last;
	size_t waiting, idle, parked;
	uint64_t wakes;
	uint64_t claimed; /* a directory, or 0 */
	bool is_contested;
	/* Those whose lookups were last sent back, and when. */
	uint32_t sent_back[64];
	size_t sent_back_count;
	int64_t sent_back_at;
	struct esc_ticket tickets[ESC_SLOTS];
};

static struct esc_ticket *end_of(struct esc_queue *queue) {
	return queue->tickets + queue->shared->slots_used;
}

void esc_queue_free(struct esc_queue *queue) {
	free(queue);
}

struct esc_ticket *esc_queue_take_free(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	struct esc_shared *shared = queue->shared;
	while (!queue->free && shared->slots_used == ESC_SLOTS)
		pthread_cond_wait(&queue->slot_freed, &queue->mutex);
	struct esc_ticket *ticket = queue->free;
	if (ticket) {
		queue->free = ticket->next;
	} else {
		ticket = end_of(queue);
		ticket->slot = &shared->slots[shared->slots_used++];
	}
	/* The kernel fails a request if it meets a page fault here as this process is killed. */
	memset(ticket->slot->request, 0, sizeof(ticket->slot->request));
	return ticket;
}

void esc_queue_give_back(struct esc_queue *queue, struct esc_ticket *ticket) {
	ESC_LOCKED(&queue->mutex);
	*ticket = (struct esc_ticket){ .slot = ticket->slot, .next = queue->free };
	queue->free = ticket;
	pthread_cond_signal(&queue->slot_freed);
}

static void enqueue(struct esc_queue *queue, struct esc_ticket *ticket, int verdict) {
	queue->parked -= ticket->stage == ESC_PARKED;
	ticket->stage = ESC_QUEUED;
	ticket->verdict = verdict;
	ticket->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = ticket;
	queue->last = ticket;
	queue->waiting++;
	pthread_cond_signal(&queue->work);
}

bool esc_queue_add(struct esc_queue *queue, struct esc_ticket *ticket) {
	ESC_LOCKED(&queue->mutex);
	ticket->header = *esc_slot_header(ticket->slot);
	enqueue(queue, ticket, 0);
	return queue->waiting > queue->idle;
}

struct esc_queue *esc_queue_new(struct esc_shared *shared) {
	struct esc_queue *queue = calloc(1, sizeof(*queue));
	if (!queue)
		return NULL;
	queue->shared = shared;
	/* Half of the kernel's limit, which leaves time for a worker that takes the request over.
	 */
	int64_t timeout = esc_kernel_request_timeout();
	queue->parking_time = timeout ? ESC_MIN(timeout / 2, PARKING_TIME) : PARKING_TIME;
	pthread_mutex_init(&queue->mutex, NULL);
	pthread_cond_init(&queue->work, NULL);
	pthread_cond_init(&queue->slot_freed, NULL);
	pthread_cond_init(&queue->attention, NULL);
	for (size_t i = shared->slots_used; i-- > 0;) {
		struct esc_ticket *ticket = &queue->tickets[i];
		struct esc_slot *slot = ticket->slot = &shared->slots[i];
		if (!esc_slot_header(slot)->len) {
			esc_queue_give_back(queue, ticket);
			continue;
		}
		ticket->interrupted =
			esc_slot_header(slot)->pid; /* the last worker may have been told */
		slot->since = esc_clock_steady();
		esc_queue_add(queue, ticket);
	}
	return queue;
}

struct esc_ticket *esc_queue_take_work(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->idle++;
	while (!queue->first && !queue->closed)
		pthread_cond_wait(&queue->work, &queue->mutex);
	queue->idle--;
	struct esc_ticket *ticket = queue->first;
	if (ticket) {
		queue->first = ticket->next;
		queue->waiting--;
		ticket->wakes = queue->wakes;
	}
	return ticket;
}

static bool has_room_to_park(struct esc_queue *queue, uint32_t uid) {
	size_t count = 0;
	if (queue->parked >= PARKED_BY_ONE_MAX)
		for (struct esc_ticket *ticket = queue->tickets; ticket < end_of(queue); ticket++)
			count += ticket->stage == ESC_PARKED && ticket->header.uid == uid;
	return queue->parked < PARKED_MAX && count < PARKED_BY_ONE_MAX;
}

/* The kernel walks a path again after ECHILD, but once only. ESTALE would use up the second try
 * that an open may need. */
static bool send_back(struct esc_queue *queue, const struct fuse_in_header *header) {
	if (header->opcode != FUSE_LOOKUP || header->nodeid != queue->claimed || !header->pid)
		return false;
	int64_t now = esc_clock_steady();
	if (now - queue->sent_back_at > 10 * RETURN_TIME)
		queue->sent_back_count = 0;
	for (size_t i = 0; i < queue->sent_back_count; i++)
		if (queue->sent_back[i] == header->pid)
			return false;
	if (queue->sent_back_count == ESC_COUNT(queue->sent_back))
		return false;
	queue->sent_back[queue->sent_back_count++] = header->pid;
	queue->sent_back_at = now;
	queue->is_contested = true;
	return true;
}

void esc_queue_park(struct esc_queue *queue, struct esc_ticket *ticket) {
	ESC_LOCKED(&queue->mutex);
	if (!has_room_to_park(queue, ticket->header.uid)) {
		enqueue(queue, ticket, -EAGAIN);
	} else if (send_back(queue, &ticket->header)) {
		enqueue(queue, ticket, -ECHILD);
	} else if (ticket->wakes != queue->wakes && !queue->closed) {
		enqueue(queue, ticket, 0);
	} else {
		ticket->stage = ESC_PARKED;
		if (queue->parked++ == 0 || ticket->interrupted)
			pthread_cond_signal(&queue->attention);
	}
}

bool esc_queue_wake(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->wakes++;
	if (!queue->parked || queue->closed)
		return false;
	for (struct esc_ticket *ticket = queue->tickets; ticket < end_of(queue); ticket++)
		if (ticket->stage == ESC_PARKED)
			enqueue(queue, ticket, 0);
	return queue->waiting > queue->idle;
}

bool esc_queue_interrupt(struct esc_queue *queue, uint64_t unique) {
	ESC_LOCKED(&queue->mutex);
	for (struct esc_ticket *ticket = queue->tickets; ticket < end_of(queue); ticket++) {
		if (ticket->stage != ESC_NOT_QUEUED && ticket->header.unique == unique) {
			ticket->interrupted = true;
			pthread_cond_signal(&queue->attention);
			return true;
		}
	}
	return false;
}

/* The kernel tells of the first signal only, which may be a harmless one, so this keeps looking.
 * It lets go of the lock meanwhile. */
static bool is_being_ended(struct esc_queue *queue, const struct esc_ticket *ticket) {
	struct fuse_in_header header = ticket->header;
	pthread_mutex_unlock(&queue->mutex);
	bool ended = !header.pid || esc_has_ending_signal((pid_t)header.pid);
	pthread_mutex_lock(&queue->mutex);
	return ended && ticket->stage == ESC_PARKED && ticket->header.unique == header.unique;
}

void esc_queue_attend(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	while (!queue->closed) {
		int64_t now = esc_clock_steady(), next = now + ESC_SECOND;
		for (struct esc_ticket *ticket = queue->tickets; ticket < end_of(queue); ticket++) {
			if (ticket->stage != ESC_PARKED)
				continue;
			if (ticket->interrupted)
				next = now + SIGNAL_POLL;
			if (now - ticket->slot->since > queue->parking_time)
				enqueue(queue, ticket, -EIO);
			else if (ticket->interrupted && is_being_ended(queue, ticket))
				enqueue(queue, ticket, -EINTR);
		}
		if (queue->parked)
			esc_wait_until(&queue->attention, &queue->mutex, next);
		else if (!queue->closed)
			pthread_cond_wait(&queue->attention, &queue->mutex);
	}
}

void esc_queue_close(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->closed = true;
	pthread_cond_broadcast(&queue->work);
	pthread_cond_signal(&queue->attention);
}

static bool has_lookup(struct esc_queue *queue, uint64_t directory) {
	for (struct esc_ticket *ticket = queue->tickets; ticket < end_of(queue); ticket++)
		if (ticket->stage != ESC_NOT_QUEUED && ticket->header.opcode == FUSE_LOOKUP &&
		    ticket->header.nodeid == directory)
			return true;
	return false;
}

bool esc_queue_has_lookup(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	return has_lookup(queue, directory) ||
	       esc_clock_steady() - queue->sent_back_at < RETURN_TIME;
}

bool esc_queue_claim(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	queue->claimed = has_lookup(queue, directory) ? 0 : directory;
	return queue->claimed;
}

void esc_queue_unclaim(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	queue->claimed = 0;
	queue->is_contested = false;
}

bool esc_queue_is_contested(struct esc_queue *queue, uint64_t directory) {
	ESC_LOCKED(&queue->mutex);
	return queue->is_contested && queue->claimed == directory;
}

size_t esc_queue_parked(struct esc_queue *queue) {
	ESC_LOCKED(&queue->mutex);
	return queue->parked;
}
