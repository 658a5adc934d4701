/* Records what callers do in the audit log; access/audit_log.h reads it back. A service writes
 * each event at once, unless its queue is started, which spares an open the wait for the disk.
 * Events are copied. Threads may record at the same time. */
#pragma once

#include "core/service/audit/buffer.h"
#include "core/service/runtime/service.h"

/* An event that happens now. `outcome` is what the operation returns. */
struct esc_event esc_event_of(const struct esc_caller *caller, const char *kind,
			      struct esc_str path, int outcome);
/* True if the operation is refused when its event cannot be recorded. Any other event that
 * cannot be recorded is counted as lost. */
bool esc_event_can_be_refused(const struct esc_event *event);
/* On success the event is stored or queued. On failure, do not go on with the operation. */
int esc_audit_record(struct esc_service *service, const struct esc_event *event,
		     enum esc_blocking blocking, struct esc_err *err);
/* Records how a caller's operation ended. Returns that outcome, or the failure to record a success.
 */
int esc_audit_outcome(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_event *event, int outcome, struct esc_err *err);

/* Removes the entries that are older than the service's retention, if it has one, and writes a gap
 * for any that other processes have lost. A long-running writer calls it periodically. */
int esc_audit_expire(struct esc_service *service, struct esc_err *err);

/* The time by which things are deleted. It is the time of day, but a clock that jumps ahead does
 * not move it, and it may lag. */
int esc_trusted_time(struct esc_service *service, int64_t *ret, struct esc_err *err);

/* The queue's events. This holds no pointer, so it can live in memory that outlasts the process.
 * Start it zeroed, or as any process left it. */
struct esc_audit_queue_memory {
	uint32_t filling; /* which buffer takes new events */
	uint64_t lost;    /* events that found no room, and that no gap stands for yet */
	pid_t keeper;     /* the process that owns this memory; 0 for the one that uses it */
	struct esc_audit_buffer batches[2];
	struct esc_audit_buffer summaries; /* of the refusals that are too many to list */
};

enum esc_when_full {
	ESC_REFUSE,
	ESC_RECORD_GAP
};

struct esc_audit_queue;

/* Queues the service's events until esc_audit_queue_stop(). No operation may run during either. */
int esc_audit_queue_start(struct esc_service *service, struct esc_audit_queue_memory *memory,
			  enum esc_when_full when_full, struct esc_err *err);
/* Writes what is left, and fails if it cannot. The log then gets a gap later; see loss.h. */
int esc_audit_queue_stop(struct esc_service *service, struct esc_err *err);

/* Returns once all that was added before the call is in the log. */
int esc_audit_queue_flush(struct esc_service *service, struct esc_err *err);

/* The same, but summaries of refusals stay queued, so that a caller cannot multiply them. */
int esc_audit_queue_flush_listed(struct esc_service *service, struct esc_err *err);

/* Whether the last try at writing to the log failed. */
bool esc_audit_queue_is_failing(struct esc_service *service);

int esc_audit_queue_add(struct esc_audit_queue *queue, const struct esc_event *event,
			enum esc_blocking blocking, struct esc_err *err);
