/* The thread that writes queued audit events to the log, from one buffer while callers fill the
 * other. */

#include <stdlib.h>

#include "core/base/thread.h"
#include "core/service/audit/audit.h"
#include "core/service/audit/loss.h"
#include "core/service/audit/rate_limit.h"

#define GATHER_TIME (250 * ESC_MILLISECOND)
#define EXPIRY_INTERVAL (60 * ESC_SECOND)
/* Summaries of refusals wait this long, which doubles while they keep coming. */
#define SUMMARY_TIME_MIN (500 * ESC_MILLISECOND)
#define SUMMARY_TIME_MAX (60 * ESC_SECOND)
#define RETRY_TIME ESC_SECOND
#define ROOM_TIMEOUT (5 * ESC_SECOND)

enum {
	/* Beyond this size, waiting for more events would make the buffer take too long to write.
	 */
	URGENT_BYTES = ESC_AUDIT_BUFFER_BYTES / 8,
	EVENTS_AT_ONCE = 1000,
};

struct esc_audit_queue {
	struct esc_service *service;
	struct esc_audit_queue_memory *memory;
	enum esc_when_full when_full;
	pthread_t writer;
	pthread_mutex_t writing; /* held for the page and the draining buffer */
	struct esc_event page[EVENTS_AT_ONCE];
	bool needs_recovery; /* it is unknown how much of that buffer the log has */

	pthread_mutex_t mutex;
	pthread_cond_t work, room;
	bool stopping, failing;
	struct esc_unwritten unwritten;
	struct esc_refusals refusals;
	int64_t summaries_due, summary_time;
};

static struct esc_audit_buffer *filling(const struct esc_audit_queue *queue) {
	return &queue->memory->batches[queue->memory->filling];
}

static struct esc_audit_buffer *draining(const struct esc_audit_queue *queue) {
	return &queue->memory->batches[!queue->memory->filling];
}

static bool is_empty(const struct esc_audit_queue *queue) {
	return !filling(queue)->used && !draining(queue)->used;
}

static bool has_summaries(const struct esc_audit_queue *queue) {
	return queue->memory->summaries.used;
}

/* Call it with the mutex held, while no other thread is writing a buffer. */
static void count_unwritten(struct esc_audit_queue *queue) {
	const struct esc_audit_queue_memory *memory = queue->memory;
	esc_unwritten_set(&queue->unwritten, memory->lost +
						     esc_audit_buffer_count(&memory->batches[0]) +
						     esc_audit_buffer_count(&memory->batches[1]) +
						     esc_audit_buffer_count(&memory->summaries));
}

static bool put(struct esc_audit_queue *queue, const struct esc_event *event) {
	if (!esc_event_is_rate_limited(event))
		return esc_audit_buffer_add(filling(queue), event);
	bool had_summaries = has_summaries(queue);
	if (!esc_refusals_add(&queue->refusals, event, filling(queue), &queue->memory->summaries))
		return false;
	if (!had_summaries && has_summaries(queue)) {
		int64_t now = esc_clock_monotonic();
		bool goes_on = now - queue->summaries_due < SUMMARY_TIME_MAX;
		queue->summary_time =
			ESC_MAX(goes_on ? ESC_MIN(2 * queue->summary_time, SUMMARY_TIME_MAX) : 0,
				SUMMARY_TIME_MIN);
		queue->summaries_due = now + queue->summary_time;
		pthread_cond_signal(&queue->work);
	}
	return true;
}

/* Moves the summaries to the filling buffer, if that has room for them all. */
static void release_summaries(struct esc_audit_queue *queue) {
	struct esc_audit_buffer *summaries = &queue->memory->summaries;
	if (summaries->used > ESC_AUDIT_BUFFER_BYTES - filling(queue)->used)
		return;
	while (summaries->written < summaries->used) {
		struct esc_event summary;
		uint32_t next = esc_audit_buffer_read(summaries, summaries->written, &summary);
		esc_audit_buffer_add(filling(queue), &summary);
		summaries->written = next;
	}
	esc_audit_buffer_clear(summaries);
	esc_refusals_reset(&queue->refusals);
}

int esc_audit_queue_add(struct esc_audit_queue *queue, const struct esc_event *event,
			enum esc_blocking blocking, struct esc_err *err) {
	ESC_LOCKED(&queue->mutex);
	uint32_t before = filling(queue)->used;
	int64_t deadline = 0;
	while (!put(queue, event)) {
		if (!queue->failing && blocking == ESC_NONBLOCKING)
			return ESC_WOULD_BLOCK;
		deadline = deadline ? deadline : esc_clock_monotonic() + ROOM_TIMEOUT;
		if (!queue->failing && esc_wait_until(&queue->room, &queue->mutex, deadline)) {
			before = 0;
			continue;
		}
		bool is_refused = queue->when_full == ESC_REFUSE;
		queue->memory->lost += !is_refused || !esc_event_can_be_refused(event);
		return is_refused ? esc_fail(err, -EIO,
					     "opens are refused until the audit log can be written")
				  : 0;
	}
	uint32_t after = filling(queue)->used;
	if ((before == 0 && after) || (before < URGENT_BYTES && after >= URGENT_BYTES))
		pthread_cond_signal(&queue->work);
	return 0;
}

/* Swaps the buffers, unless the draining one still holds older events. */
static void swap_buffers(struct esc_audit_queue *queue) {
	struct esc_audit_queue_memory *memory = queue->memory;
	ESC_LOCKED(&queue->mutex);
	if (draining(queue)->used)
		return;
	memory->filling = !memory->filling;
	if (memory->lost) {
		struct esc_event gap = esc_event_gap(memory->lost, ESC_STR(""));
		esc_audit_buffer_add(filling(queue), &gap);
		memory->lost = 0;
	}
	pthread_cond_broadcast(&queue->room);
}

/* Stops the reading once the whole buffer is accounted for. */
static int skip_if_next(void *context, const struct esc_event *logged) {
	struct esc_audit_buffer *buffer = context;
	struct esc_event next;
	uint32_t after = esc_audit_buffer_read(buffer, buffer->written, &next);
	if (logged->time == next.time && logged->pid == next.pid &&
	    esc_str_eq(logged->path, next.path))
		buffer->written = after;
	return buffer->written < buffer->used ? 0 : ESC_STOP;
}

/* The log may have events that the buffer still counts as unwritten: the last process died in
 * between, or a networked store's reply was lost. */
static int recover(struct esc_audit_queue *queue, struct esc_err *err) {
	struct esc_repository *repo = queue->service->repo;
	struct esc_audit_buffer *buffer = draining(queue);
	struct esc_event first;
	if (!buffer->used)
		esc_audit_buffer_clear(buffer);
	if (buffer->written == buffer->used)
		return 0;
	esc_audit_buffer_read(buffer, buffer->written, &first);
	struct esc_err cause = { 0 };
	int rc = repo->log->read(repo, first.time, NULL, skip_if_next, buffer, &cause);
	/* A log that is damaged must not keep new events out. */
	return rc == ESC_OUTAGE ? esc_fail(err, rc, "%s", cause.msg) : 0;
}

static int write_buffer(struct esc_audit_queue *queue, struct esc_err *err) {
	struct esc_repository *repo = queue->service->repo;
	if (queue->needs_recovery && recover(queue, err) < 0)
		return esc_fail(err, ESC_OUTAGE, "cannot write to the audit log");
	queue->needs_recovery = false;
	swap_buffers(queue);
	struct esc_audit_buffer *buffer = draining(queue);
	while (buffer->written < buffer->used) {
		size_t count = 0;
		for (uint32_t at = buffer->written; at < buffer->used && count < EVENTS_AT_ONCE;)
			at = esc_audit_buffer_read(buffer, at, &queue->page[count++]);
		int taken = repo->log->append(repo, queue->page, count, err);
		queue->needs_recovery = taken == ESC_OUTAGE;
		if (taken < 0)
			return esc_fail(err, taken, "cannot write to the audit log");
		while (taken--)
			buffer->written =
				esc_audit_buffer_read(buffer, buffer->written, queue->page);
	}
	pthread_mutex_lock(&queue->mutex);
	esc_audit_buffer_clear(buffer);
	pthread_mutex_unlock(&queue->mutex);
	return 0;
}

static int drain(struct esc_audit_queue *queue, struct esc_err *err) {
	ESC_LOCKED(&queue->writing);
	esc_losses_record(queue->service->repo, queue->service->loss_directory);
	int rc = write_buffer(queue, err);
	pthread_mutex_lock(&queue->mutex);
	count_unwritten(queue);
	pthread_mutex_unlock(&queue->mutex);
	return rc;
}

int esc_audit_queue_flush_listed(struct esc_service *service, struct esc_err *err) {
	struct esc_audit_queue *queue = service->audit_queue;
	/* Twice, since a failure may have left the other buffer unwritten. */
	int rc = drain(queue, err);
	return rc < 0 ? rc : drain(queue, err);
}

int esc_audit_queue_flush(struct esc_service *service, struct esc_err *err) {
	pthread_mutex_lock(&service->audit_queue->mutex);
	release_summaries(service->audit_queue);
	pthread_mutex_unlock(&service->audit_queue->mutex);
	return esc_audit_queue_flush_listed(service, err);
}

/* False when it is time to stop. While the queue is empty, the thread never wakes. */
static bool await_work(struct esc_audit_queue *queue, bool failing) {
	ESC_LOCKED(&queue->mutex);
	queue->failing = failing;
	if (failing)
		pthread_cond_broadcast(&queue->room);
	for (bool is_due = false;;) {
		if (!draining(queue)->used) /* in case of a kill before they are written */
			count_unwritten(queue);
		if (queue->stopping || is_due || !is_empty(queue))
			break;
		if (has_summaries(queue))
			is_due = !esc_wait_until(&queue->work, &queue->mutex, queue->summaries_due);
		else
			pthread_cond_wait(&queue->work, &queue->mutex);
	}
	int64_t deadline = esc_clock_monotonic() + (failing ? RETRY_TIME : GATHER_TIME);
	bool waiting = true;
	while (waiting && !queue->stopping && (failing || filling(queue)->used < URGENT_BYTES))
		waiting = esc_wait_until(&queue->work, &queue->mutex, deadline);
	if (has_summaries(queue) && esc_clock_monotonic() >= queue->summaries_due)
		release_summaries(queue);
	return !queue->stopping;
}

static void *write_events(void *context) {
	struct esc_audit_queue *queue = context;
	int64_t expiry_due = 0;
	for (bool failing = false; await_work(queue, failing);) {
		struct esc_err err = { 0 };
		bool failed = drain(queue, &err) < 0;
		if (failed && !failing)
			esc_service_report(queue->service, &err);
		failing = failed;
		if (failed || esc_clock_monotonic() < expiry_due)
			continue;
		expiry_due = esc_clock_monotonic() + EXPIRY_INTERVAL;
		if (esc_audit_expire(queue->service, &err) < 0)
			esc_service_report(queue->service, &err);
	}
	return NULL;
}

bool esc_audit_queue_is_failing(struct esc_service *service) {
	ESC_LOCKED(&service->audit_queue->mutex);
	return service->audit_queue->failing;
}

int esc_audit_queue_start(struct esc_service *service, struct esc_audit_queue_memory *memory,
			  enum esc_when_full when_full, struct esc_err *err) {
	struct esc_audit_queue *queue = calloc(1, sizeof(*queue));
	if (!queue)
		return esc_fail_memory(err);
	queue->service = service;
	queue->memory = memory;
	queue->when_full = when_full;
	pthread_mutex_init(&queue->mutex, NULL);
	pthread_mutex_init(&queue->writing, NULL);
	pthread_cond_init(&queue->work, NULL);
	pthread_cond_init(&queue->room, NULL);
	queue->needs_recovery = recover(queue, &(struct esc_err){ 0 }) < 0;
	if (!memory->summaries.used) /* the last process may have died while it cleared them */
		esc_audit_buffer_clear(&memory->summaries);
	queue->unwritten = esc_unwritten_open(service->loss_directory, memory->keeper);
	count_unwritten(queue);
	int rc = esc_thread_start(&queue->writer, write_events, queue, err);
	if (rc < 0) {
		esc_unwritten_close(&queue->unwritten);
		free(queue);
		return rc;
	}
	service->audit_queue = queue;
	return 0;
}

int esc_audit_queue_stop(struct esc_service *service, struct esc_err *err) {
	struct esc_audit_queue *queue = service->audit_queue;
	if (!queue)
		return 0;
	{
		ESC_LOCKED(&queue->mutex);
		queue->stopping = true;
		pthread_cond_signal(&queue->work);
	}
	pthread_join(queue->writer, NULL);
	int rc = 0;
	while (rc == 0 && (!is_empty(queue) || has_summaries(queue)))
		rc = esc_audit_queue_flush(service, err);
	count_unwritten(queue);
	esc_unwritten_close(&queue->unwritten);
	service->audit_queue = NULL;
	free(queue);
	return rc;
}
