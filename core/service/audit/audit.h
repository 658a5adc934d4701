/* The audit log: recording what callers do, and reading it back. */
#pragma once

#include "core/service/runtime/service.h"

/* An event that happens now. `outcome` is what the operation returns. */
struct esc_event esc_event_of(const struct esc_caller *caller, const char *kind,
			      struct esc_str path, int outcome);
/* Whether what it records does not happen unless it is recorded. Any other event that cannot be
 * recorded is a loss. */
bool esc_event_can_be_refused(const struct esc_event *event);
/* On success the event is stored, or in the backlog. On failure, do not go on with the operation.
 */
int esc_audit_record(struct esc_service *service, const struct esc_event *event,
		     enum esc_blocking blocking, struct esc_err *err);
/* Records how a caller's operation ended. Returns that outcome, or the failure to record a success.
 */
int esc_audit_outcome(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_event *event, int outcome, struct esc_err *err);

/* Removes the entries that are older than the service's retention, if it has one, and writes a gap
 * for any that other processes have lost. Whatever writes to the log for long calls it now and
 * then. */
int esc_audit_expire(struct esc_service *service, struct esc_err *err);

/* The time by which things are deleted. It is the time of day, but a clock that jumps ahead does
 * not move it, and it may lag. */
int esc_trusted_time(struct esc_service *service, int64_t *ret, struct esc_err *err);
