/* Audit events that wait to be written, so that an open does not wait for the disk. A thread fills
 * the log from one batch while callers fill the other. */
#pragma once

#include "core/service/audit/buffer.h"
#include "core/service/runtime/service.h"

/* It holds no pointer, so it can live in memory that outlasts the process. Start it zeroed,
 * or as any process left it. */
struct esc_audit_queue_memory {
	uint32_t filling; /* which batch takes new events */
	uint64_t lost;    /* events that found no room, and that no gap stands for yet */
	pid_t keeper;     /* the process that this memory lasts as long as; 0 for its user */
	struct esc_audit_buffer batches[2];
	struct esc_audit_buffer summaries; /* of the refusals that are too many to list */
};

enum esc_when_full {
	ESC_REFUSE,
	ESC_RECORD_GAP
};

struct esc_audit_queue;

/* Until it is stopped, the service's events go here. No operation may be running during either. */
int esc_audit_queue_start(struct esc_service *service, struct esc_audit_queue_memory *memory,
			  enum esc_when_full when_full, struct esc_err *err);
/* Writes what is left, and fails if it cannot. The log then gets a gap later; see loss.h. */
int esc_audit_queue_stop(struct esc_service *service, struct esc_err *err);

/* Returns once all that was added before the call is in the log. */
int esc_audit_queue_flush(struct esc_service *service, struct esc_err *err);

/* The same, but summaries of refusals go on waiting, so that asking for this adds none. */
int esc_audit_queue_flush_listed(struct esc_service *service, struct esc_err *err);

/* Whether the last try at writing to the log failed. */
bool esc_audit_queue_is_failing(struct esc_service *service);

int esc_audit_queue_add(struct esc_audit_queue *audit_queue, const struct esc_event *event,
			enum esc_blocking blocking, struct esc_err *err);
