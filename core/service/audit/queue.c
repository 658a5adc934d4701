#include "core/service/audit/queue.h"

#include <stdlib.h>

#include "core/base/lock.h"
#include "core/base/thread.h"
#include "core/service/audit/audit.h"
#include "core/service/audit/loss.h"
#include "core/service/audit/rate_limit.h"
#include "core/service/runtime/state.h"

#define GATHER_TIME (250 * ESC_MILLISECOND)
#define EXPIRY_INTERVAL (60 * ESC_SECOND)
/* Summaries of refusals wait this long, which doubles while they keep coming. */
#define SUMMARY_TIME_MIN (500 * ESC_MILLISECOND)
#define SUMMARY_TIME_MAX (60 * ESC_SECOND)
#define RETRY_TIME ESC_SECOND
#define ROOM_PATIENCE (5 * ESC_SECOND)

enum {
	/* Past this, waiting for more would make the batch take too long to write. */
	URGENT_BYTES = ESC_BATCH_BYTES / 8,
	EVENTS_AT_ONCE = 1000,
};

struct esc_backlog {
	struct esc_service *service;
	struct esc_backlog_memory *memory;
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

static struct esc_batch *filling(const struct esc_backlog *backlog) {
	return &backlog->memory->batches[backlog->memory->filling];
}

static struct esc_batch *draining(const struct esc_backlog *backlog) {
	return &backlog->memory->batches[!backlog->memory->filling];
}

static bool is_empty(const struct esc_backlog *backlog) {
	return !filling(backlog)->used && !draining(backlog)->used;
}

static bool has_summaries(const struct esc_backlog *backlog) {
	return backlog->memory->summaries.used;
}

/* With the mutex held, while no other thread is writing a batch. */
static void count_unwritten(struct esc_backlog *backlog) {
	const struct esc_backlog_memory *memory = backlog->memory;
	esc_unwritten_set(&backlog->unwritten, memory->lost + esc_batch_count(&memory->batches[0]) +
						       esc_batch_count(&memory->batches[1]) +
						       esc_batch_count(&memory->summaries));
}

static bool put(struct esc_backlog *backlog, const struct esc_event *event) {
	if (!esc_event_is_rate_limited(event))
		return esc_batch_add(filling(backlog), event);
	bool had_summaries = has_summaries(backlog);
	if (!esc_refusals_add(&backlog->refusals, event, filling(backlog),
			      &backlog->memory->summaries))
		return false;
	if (!had_summaries && has_summaries(backlog)) {
		int64_t now = esc_clock_steady();
		bool goes_on = now - backlog->summaries_due < SUMMARY_TIME_MAX;
		backlog->summary_time =
			ESC_MAX(goes_on ? ESC_MIN(2 * backlog->summary_time, SUMMARY_TIME_MAX) : 0,
				SUMMARY_TIME_MIN);
		backlog->summaries_due = now + backlog->summary_time;
		pthread_cond_signal(&backlog->work);
	}
	return true;
}

/* Moves them to the filling batch, if that has room for them all. */
static void release_summaries(struct esc_backlog *backlog) {
	struct esc_batch *summaries = &backlog->memory->summaries;
	if (summaries->used > ESC_BATCH_BYTES - filling(backlog)->used)
		return;
	while (summaries->written < summaries->used) {
		struct esc_event summary;
		uint32_t next = esc_batch_read(summaries, summaries->written, &summary);
		esc_batch_add(filling(backlog), &summary);
		summaries->written = next;
	}
	esc_batch_clear(summaries);
	esc_refusals_restart(&backlog->refusals);
}

int esc_backlog_add(struct esc_backlog *backlog, const struct esc_event *event,
		    enum esc_patience patience, struct esc_err *err) {
	ESC_LOCKED(&backlog->mutex);
	uint32_t before = filling(backlog)->used;
	int64_t deadline = 0;
	while (!put(backlog, event)) {
		if (!backlog->failing && patience == ESC_NO_WAIT)
			return -EWOULDBLOCK;
		deadline = deadline ? deadline : esc_clock_steady() + ROOM_PATIENCE;
		if (!backlog->failing &&
		    esc_wait_until(&backlog->room, &backlog->mutex, deadline)) {
			before = 0;
			continue;
		}
		bool is_refused = backlog->when_full == ESC_REFUSE;
		backlog->memory->lost += !is_refused || !esc_event_can_be_refused(event);
		return is_refused ? esc_fail(err, -EIO,
					     "opens are refused until the audit log can be written")
				  : 0;
	}
	uint32_t after = filling(backlog)->used;
	if ((before == 0 && after) || (before < URGENT_BYTES && after >= URGENT_BYTES))
		pthread_cond_signal(&backlog->work);
	return 0;
}

/* Makes sure that the draining batch is the older one that holds anything. */
static void turn(struct esc_backlog *backlog) {
	struct esc_backlog_memory *memory = backlog->memory;
	ESC_LOCKED(&backlog->mutex);
	if (draining(backlog)->used)
		return;
	memory->filling = !memory->filling;
	if (memory->lost) {
		struct esc_event gap = esc_event_gap(memory->lost, ESC_STR(""));
		esc_batch_add(filling(backlog), &gap);
		memory->lost = 0;
	}
	pthread_cond_broadcast(&backlog->room);
}

/* Returns a failure, which stops the reading, once the whole batch is accounted for. */
static int skip_if_next(void *context, const struct esc_event *logged) {
	struct esc_batch *batch = context;
	struct esc_event next;
	uint32_t after = esc_batch_read(batch, batch->written, &next);
	if (logged->time == next.time && logged->pid == next.pid &&
	    esc_str_eq(logged->path, next.path))
		batch->written = after;
	return batch->written < batch->used ? 0 : -ECANCELED;
}

/* The log may have taken events without the batch's noting it: the last process died in between,
 * or a networked store's reply was lost. */
static int recover(struct esc_backlog *backlog, struct esc_err *err) {
	struct esc_source *source = backlog->service->source;
	struct esc_batch *batch = draining(backlog);
	struct esc_event first;
	if (!batch->used)
		esc_batch_clear(batch);
	if (batch->written == batch->used)
		return 0;
	esc_batch_read(batch, batch->written, &first);
	struct esc_err cause = { 0 };
	int rc = source->ops->read_log(source, first.time, skip_if_next, batch, &cause);
	/* A log that is damaged must not keep new events out. */
	return rc == ESC_OUTAGE ? esc_fail(err, rc, "%s", cause.msg) : 0;
}

static int write_batch(struct esc_backlog *backlog, struct esc_err *err) {
	struct esc_source *source = backlog->service->source;
	if (backlog->is_in_doubt && recover(backlog, err) < 0)
		return esc_fail(err, ESC_OUTAGE, "cannot write to the audit log");
	backlog->is_in_doubt = false;
	turn(backlog);
	struct esc_batch *batch = draining(backlog);
	while (batch->written < batch->used) {
		size_t count = 0;
		for (uint32_t at = batch->written; at < batch->used && count < EVENTS_AT_ONCE;)
			at = esc_batch_read(batch, at, &backlog->page[count++]);
		int taken = source->ops->log(source, backlog->page, count, err);
		backlog->is_in_doubt = taken == ESC_OUTAGE;
		if (taken < 0)
			return esc_fail(err, taken, "cannot write to the audit log");
		while (taken--)
			batch->written = esc_batch_read(batch, batch->written, backlog->page);
	}
	pthread_mutex_lock(&backlog->mutex);
	esc_batch_clear(batch);
	pthread_mutex_unlock(&backlog->mutex);
	return 0;
}

static int drain(struct esc_backlog *backlog, struct esc_err *err) {
	ESC_LOCKED(&backlog->writing);
	esc_losses_record(backlog->service->source, backlog->service->loss_directory);
	int rc = write_batch(backlog, err);
	pthread_mutex_lock(&backlog->mutex);
	count_unwritten(backlog);
	pthread_mutex_unlock(&backlog->mutex);
	return rc;
}

int esc_backlog_flush_listed(struct esc_service *service, struct esc_err *err) {
	struct esc_backlog *backlog = service->backlog;
	/* Twice, since a failure may have left the other batch unwritten. */
	int rc = drain(backlog, err);
	return rc < 0 ? rc : drain(backlog, err);
}

int esc_backlog_flush(struct esc_service *service, struct esc_err *err) {
	pthread_mutex_lock(&service->backlog->mutex);
	release_summaries(service->backlog);
	pthread_mutex_unlock(&service->backlog->mutex);
	return esc_backlog_flush_listed(service, err);
}

/* False when it is time to stop. An empty backlog costs no wake-up. */
static bool await_work(struct esc_backlog *backlog, bool failing) {
	ESC_LOCKED(&backlog->mutex);
	backlog->failing = failing;
	if (failing)
		pthread_cond_broadcast(&backlog->room);
	for (bool is_due = false;;) {
		if (!draining(backlog)->used) /* in case of a kill before they are written */
			count_unwritten(backlog);
		if (backlog->stopping || is_due || !is_empty(backlog))
			break;
		if (has_summaries(backlog))
			is_due = !esc_wait_until(&backlog->work, &backlog->mutex,
						 backlog->summaries_due);
		else
			pthread_cond_wait(&backlog->work, &backlog->mutex);
	}
	int64_t deadline = esc_clock_steady() + (failing ? RETRY_TIME : GATHER_TIME);
	bool waiting = true;
	while (waiting && !backlog->stopping && (failing || filling(backlog)->used < URGENT_BYTES))
		waiting = esc_wait_until(&backlog->work, &backlog->mutex, deadline);
	if (has_summaries(backlog) && esc_clock_steady() >= backlog->summaries_due)
		release_summaries(backlog);
	return !backlog->stopping;
}

static void *write_events(void *context) {
	struct esc_backlog *backlog = context;
	int64_t expiry_due = 0;
	for (bool failing = false; await_work(backlog, failing);) {
		struct esc_err err = { 0 };
		bool failed = drain(backlog, &err) < 0;
		if (failed && !failing)
			esc_service_report(backlog->service, &err);
		failing = failed;
		if (failed || esc_clock_steady() < expiry_due)
			continue;
		expiry_due = esc_clock_steady() + EXPIRY_INTERVAL;
		if (esc_audit_expire(backlog->service, &err) < 0)
			esc_service_report(backlog->service, &err);
	}
	return NULL;
}

bool esc_backlog_is_failing(struct esc_service *service) {
	ESC_LOCKED(&service->backlog->mutex);
	return service->backlog->failing;
}

int esc_backlog_start(struct esc_service *service, struct esc_backlog_memory *memory,
		      enum esc_when_full when_full, struct esc_err *err) {
	struct esc_backlog *backlog = calloc(1, sizeof(*backlog));
	if (!backlog)
		return esc_fail_memory(err);
	backlog->service = service;
	backlog->memory = memory;
	backlog->when_full = when_full;
	pthread_mutex_init(&backlog->mutex, NULL);
	pthread_mutex_init(&backlog->writing, NULL);
	pthread_cond_init(&backlog->work, NULL);
	pthread_cond_init(&backlog->room, NULL);
	backlog->is_in_doubt = recover(backlog, &(struct esc_err){ 0 }) < 0;
	if (!memory->summaries.used) /* the last process may have died while it cleared them */
		esc_batch_clear(&memory->summaries);
	backlog->unwritten = esc_unwritten_open(service->loss_directory, memory->keeper);
	count_unwritten(backlog);
	int rc = esc_thread_start(&backlog->writer, write_events, backlog, err);
	if (rc < 0) {
		esc_unwritten_close(&backlog->unwritten);
		free(backlog);
		return rc;
	}
	service->backlog = backlog;
	return 0;
}

int esc_backlog_stop(struct esc_service *service, struct esc_err *err) {
	struct esc_backlog *backlog = service->backlog;
	if (!backlog)
		return 0;
	{
		ESC_LOCKED(&backlog->mutex);
		backlog->stopping = true;
		pthread_cond_signal(&backlog->work);
	}
	pthread_join(backlog->writer, NULL);
	int rc = 0;
	while (rc == 0 && (!is_empty(backlog) || has_summaries(backlog)))
		rc = esc_backlog_flush(service, err);
	count_unwritten(backlog);
	esc_unwritten_close(&backlog->unwritten);
	service->backlog = NULL;
	free(backlog);
	return rc;
}
