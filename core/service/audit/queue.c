/* The thread that writes queued audit events to the log, from one buffer while callers fill the
 * other. */

#include <stdlib.h>

#include "core/base/lock.h"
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
	/* Past this, waiting for more would make the batch take too long to write. */
	URGENT_BYTES = ESC_AUDIT_BUFFER_BYTES / 8,
	EVENTS_AT_ONCE = 1000,
};

struct esc_audit_queue {
	struct esc_service *service;
	struct esc_audit_queue_memory *memory;
	enum esc_when_full when_full;
	pthread_t writer;
	pthread_mutex_t writing; /* held for the page and the draining batch */
	struct esc_event page[EVENTS_AT_ONCE];
	bool is_in_doubt; /* about how much of that batch the log has */

	pthread_mutex_t mutex;
	pthread_cond_t work, room;
	bool stopping, failing;
	struct esc_unwritten unwritten;
	struct esc_refusals refusals;
	int64_t summaries_due, summary_time;
};

static struct esc_audit_buffer *filling(const struct esc_audit_queue *audit_queue) {
	return &audit_queue->memory->batches[audit_queue->memory->filling];
}

static struct esc_audit_buffer *draining(const struct esc_audit_queue *audit_queue) {
	return &audit_queue->memory->batches[!audit_queue->memory->filling];
}

static bool is_empty(const struct esc_audit_queue *audit_queue) {
	return !filling(audit_queue)->used && !draining(audit_queue)->used;
}

static bool has_summaries(const struct esc_audit_queue *audit_queue) {
	return audit_queue->memory->summaries.used;
}

/* With the mutex held, while no other thread is writing a batch. */
static void count_unwritten(struct esc_audit_queue *audit_queue) {
	const struct esc_audit_queue_memory *memory = audit_queue->memory;
	esc_unwritten_set(&audit_queue->unwritten,
			  memory->lost + esc_audit_buffer_count(&memory->batches[0]) +
				  esc_audit_buffer_count(&memory->batches[1]) +
				  esc_audit_buffer_count(&memory->summaries));
}

static bool put(struct esc_audit_queue *audit_queue, const struct esc_event *event) {
	if (!esc_event_is_rate_limited(event))
		return esc_audit_buffer_add(filling(audit_queue), event);
	bool had_summaries = has_summaries(audit_queue);
	if (!esc_refusals_add(&audit_queue->refusals, event, filling(audit_queue),
			      &audit_queue->memory->summaries))
		return false;
	if (!had_summaries && has_summaries(audit_queue)) {
		int64_t now = esc_clock_steady();
		bool goes_on = now - audit_queue->summaries_due < SUMMARY_TIME_MAX;
		audit_queue->summary_time = ESC_MAX(
			goes_on ? ESC_MIN(2 * audit_queue->summary_time, SUMMARY_TIME_MAX) : 0,
			SUMMARY_TIME_MIN);
		audit_queue->summaries_due = now + audit_queue->summary_time;
		pthread_cond_signal(&audit_queue->work);
	}
	return true;
}

/* Moves them to the filling batch, if that has room for them all. */
static void release_summaries(struct esc_audit_queue *audit_queue) {
	struct esc_audit_buffer *summaries = &audit_queue->memory->summaries;
	if (summaries->used > ESC_AUDIT_BUFFER_BYTES - filling(audit_queue)->used)
		return;
	while (summaries->written < summaries->used) {
		struct esc_event summary;
		uint32_t next = esc_audit_buffer_read(summaries, summaries->written, &summary);
		esc_audit_buffer_add(filling(audit_queue), &summary);
		summaries->written = next;
	}
	esc_audit_buffer_clear(summaries);
	esc_refusals_restart(&audit_queue->refusals);
}

int esc_audit_queue_add(struct esc_audit_queue *audit_queue, const struct esc_event *event,
			enum esc_blocking blocking, struct esc_err *err) {
	ESC_LOCKED(&audit_queue->mutex);
	uint32_t before = filling(audit_queue)->used;
	int64_t deadline = 0;
	while (!put(audit_queue, event)) {
		if (!audit_queue->failing && blocking == ESC_NONBLOCKING)
			return ESC_WOULD_BLOCK;
		deadline = deadline ? deadline : esc_clock_steady() + ROOM_TIMEOUT;
		if (!audit_queue->failing &&
		    esc_wait_until(&audit_queue->room, &audit_queue->mutex, deadline)) {
			before = 0;
			continue;
		}
		bool is_refused = audit_queue->when_full == ESC_REFUSE;
		audit_queue->memory->lost += !is_refused || !esc_event_can_be_refused(event);
		return is_refused ? esc_fail(err, -EIO,
					     "opens are refused until the audit log can be written")
				  : 0;
	}
	uint32_t after = filling(audit_queue)->used;
	if ((before == 0 && after) || (before < URGENT_BYTES && after >= URGENT_BYTES))
		pthread_cond_signal(&audit_queue->work);
	return 0;
}

/* Makes sure that the draining batch is the older one that holds anything. */
static void turn(struct esc_audit_queue *audit_queue) {
	struct esc_audit_queue_memory *memory = audit_queue->memory;
	ESC_LOCKED(&audit_queue->mutex);
	if (draining(audit_queue)->used)
		return;
	memory->filling = !memory->filling;
	if (memory->lost) {
		struct esc_event gap = esc_event_gap(memory->lost, ESC_STR(""));
		esc_audit_buffer_add(filling(audit_queue), &gap);
		memory->lost = 0;
	}
	pthread_cond_broadcast(&audit_queue->room);
}

/* Stops the reading once the whole batch is accounted for. */
static int skip_if_next(void *context, const struct esc_event *logged) {
	struct esc_audit_buffer *batch = context;
	struct esc_event next;
	uint32_t after = esc_audit_buffer_read(batch, batch->written, &next);
	if (logged->time == next.time && logged->pid == next.pid &&
	    esc_str_eq(logged->path, next.path))
		batch->written = after;
	return batch->written < batch->used ? 0 : ESC_STOP;
}

/* The log may have taken events without the batch's noting it: the last process died in between,
 * or a networked store's reply was lost. */
static int recover(struct esc_audit_queue *audit_queue, struct esc_err *err) {
	struct esc_source *source = audit_queue->service->source;
	struct esc_audit_buffer *batch = draining(audit_queue);
	struct esc_event first;
	if (!batch->used)
		esc_audit_buffer_clear(batch);
	if (batch->written == batch->used)
		return 0;
	esc_audit_buffer_read(batch, batch->written, &first);
	struct esc_err cause = { 0 };
	int rc = source->log->read(source, first.time, skip_if_next, batch, &cause);
	/* A log that is damaged must not keep new events out. */
	return rc == ESC_OUTAGE ? esc_fail(err, rc, "%s", cause.msg) : 0;
}

static int write_batch(struct esc_audit_queue *audit_queue, struct esc_err *err) {
	struct esc_source *source = audit_queue->service->source;
	if (audit_queue->is_in_doubt && recover(audit_queue, err) < 0)
		return esc_fail(err, ESC_OUTAGE, "cannot write to the audit log");
	audit_queue->is_in_doubt = false;
	turn(audit_queue);
	struct esc_audit_buffer *batch = draining(audit_queue);
	while (batch->written < batch->used) {
		size_t count = 0;
		for (uint32_t at = batch->written; at < batch->used && count < EVENTS_AT_ONCE;)
			at = esc_audit_buffer_read(batch, at, &audit_queue->page[count++]);
		int taken = source->log->append(source, audit_queue->page, count, err);
		audit_queue->is_in_doubt = taken == ESC_OUTAGE;
		if (taken < 0)
			return esc_fail(err, taken, "cannot write to the audit log");
		while (taken--)
			batch->written =
				esc_audit_buffer_read(batch, batch->written, audit_queue->page);
	}
	pthread_mutex_lock(&audit_queue->mutex);
	esc_audit_buffer_clear(batch);
	pthread_mutex_unlock(&audit_queue->mutex);
	return 0;
}

static int drain(struct esc_audit_queue *audit_queue, struct esc_err *err) {
	ESC_LOCKED(&audit_queue->writing);
	esc_losses_record(audit_queue->service->source, audit_queue->service->loss_directory);
	int rc = write_batch(audit_queue, err);
	pthread_mutex_lock(&audit_queue->mutex);
	count_unwritten(audit_queue);
	pthread_mutex_unlock(&audit_queue->mutex);
	return rc;
}

int esc_audit_queue_flush_listed(struct esc_service *service, struct esc_err *err) {
	struct esc_audit_queue *audit_queue = service->audit_queue;
	/* Twice, since a failure may have left the other batch unwritten. */
	int rc = drain(audit_queue, err);
	return rc < 0 ? rc : drain(audit_queue, err);
}

int esc_audit_queue_flush(struct esc_service *service, struct esc_err *err) {
	pthread_mutex_lock(&service->audit_queue->mutex);
	release_summaries(service->audit_queue);
	pthread_mutex_unlock(&service->audit_queue->mutex);
	return esc_audit_queue_flush_listed(service, err);
}

/* False when it is time to stop. An empty backlog costs no wake-up. */
static bool await_work(struct esc_audit_queue *audit_queue, bool failing) {
	ESC_LOCKED(&audit_queue->mutex);
	audit_queue->failing = failing;
	if (failing)
		pthread_cond_broadcast(&audit_queue->room);
	for (bool is_due = false;;) {
		if (!draining(audit_queue)->used) /* in case of a kill before they are written */
			count_unwritten(audit_queue);
		if (audit_queue->stopping || is_due || !is_empty(audit_queue))
			break;
		if (has_summaries(audit_queue))
			is_due = !esc_wait_until(&audit_queue->work, &audit_queue->mutex,
						 audit_queue->summaries_due);
		else
			pthread_cond_wait(&audit_queue->work, &audit_queue->mutex);
	}
	int64_t deadline = esc_clock_steady() + (failing ? RETRY_TIME : GATHER_TIME);
	bool waiting = true;
	while (waiting && !audit_queue->stopping &&
	       (failing || filling(audit_queue)->used < URGENT_BYTES))
		waiting = esc_wait_until(&audit_queue->work, &audit_queue->mutex, deadline);
	if (has_summaries(audit_queue) && esc_clock_steady() >= audit_queue->summaries_due)
		release_summaries(audit_queue);
	return !audit_queue->stopping;
}

static void *write_events(void *context) {
	struct esc_audit_queue *audit_queue = context;
	int64_t expiry_due = 0;
	for (bool failing = false; await_work(audit_queue, failing);) {
		struct esc_err err = { 0 };
		bool failed = drain(audit_queue, &err) < 0;
		if (failed && !failing)
			esc_service_report(audit_queue->service, &err);
		failing = failed;
		if (failed || esc_clock_steady() < expiry_due)
			continue;
		expiry_due = esc_clock_steady() + EXPIRY_INTERVAL;
		if (esc_audit_expire(audit_queue->service, &err) < 0)
			esc_service_report(audit_queue->service, &err);
	}
	return NULL;
}

bool esc_audit_queue_is_failing(struct esc_service *service) {
	ESC_LOCKED(&service->audit_queue->mutex);
	return service->audit_queue->failing;
}

int esc_audit_queue_start(struct esc_service *service, struct esc_audit_queue_memory *memory,
			  enum esc_when_full when_full, struct esc_err *err) {
	struct esc_audit_queue *audit_queue = calloc(1, sizeof(*audit_queue));
	if (!audit_queue)
		return esc_fail_memory(err);
	audit_queue->service = service;
	audit_queue->memory = memory;
	audit_queue->when_full = when_full;
	pthread_mutex_init(&audit_queue->mutex, NULL);
	pthread_mutex_init(&audit_queue->writing, NULL);
	pthread_cond_init(&audit_queue->work, NULL);
	pthread_cond_init(&audit_queue->room, NULL);
	audit_queue->is_in_doubt = recover(audit_queue, &(struct esc_err){ 0 }) < 0;
	if (!memory->summaries.used) /* the last process may have died while it cleared them */
		esc_audit_buffer_clear(&memory->summaries);
	audit_queue->unwritten = esc_unwritten_open(service->loss_directory, memory->keeper);
	count_unwritten(audit_queue);
	int rc = esc_thread_start(&audit_queue->writer, write_events, audit_queue, err);
	if (rc < 0) {
		esc_unwritten_close(&audit_queue->unwritten);
		free(audit_queue);
		return rc;
	}
	service->audit_queue = audit_queue;
	return 0;
}

int esc_audit_queue_stop(struct esc_service *service, struct esc_err *err) {
	struct esc_audit_queue *audit_queue = service->audit_queue;
	if (!audit_queue)
		return 0;
	{
		ESC_LOCKED(&audit_queue->mutex);
		audit_queue->stopping = true;
		pthread_cond_signal(&audit_queue->work);
	}
	pthread_join(audit_queue->writer, NULL);
	int rc = 0;
	while (rc == 0 && (!is_empty(audit_queue) || has_summaries(audit_queue)))
		rc = esc_audit_queue_flush(service, err);
	count_unwritten(audit_queue);
	esc_unwritten_close(&audit_queue->unwritten);
	service->audit_queue = NULL;
	free(audit_queue);
	return rc;
}
