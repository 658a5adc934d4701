/* Reads requests into slots and has them answered.
 *
 * The threads that read try each request without waiting for anything. A handler that would have
 * to wait gives up with ESC_WOULD_BLOCK, having changed nothing that matters, and a worker runs the
 * request again from its slot. If that gives ESC_PENDING, the request is parked, and is run once
 * more each time the mount is woken. */
#pragma once

#include "fs/request/queue.h"
#include "fs/request/state.h"

struct esc_requests;

/* Sets the mount's requests. Returns once the kernel's first, which sets up the connection, has
 * been answered. */
int esc_requests_start(struct esc_fs *fs, struct esc_err *err);
/* Whether the kernel has ended the connection. The main thread is woken when it does. */
bool esc_requests_ended(struct esc_requests *requests);
/* Has the parked requests run again. */
void esc_requests_wake(struct esc_requests *requests);
struct esc_queue *esc_requests_queue(struct esc_requests *requests);
bool esc_requests_are_stopping(struct esc_requests *requests);
/* Finishes those that have been read and are not parked. Accepts NULL. */
void esc_requests_stop(struct esc_requests *requests);
/* After that. Accepts NULL. */
void esc_requests_free(struct esc_requests *requests);

/* For handlers. */
enum esc_blocking esc_request_blocking(void);
/* Whether an earlier worker had the request, and may have done any part of it. */
bool esc_request_is_replay(void);
/* A number that lasts from one try at the request to the next, in any worker. It starts as 0. */
uint32_t *esc_request_resume_state(void);
/* What the request asks of providers. */
struct esc_lease_request esc_request_for_leases(const struct esc_caller *caller);
/* Answers with 0 or -errno, unless that says to wait. */
void esc_reply_status(fuse_req_t req, int rc);

static inline bool esc_request_must_wait(int rc) {
	return rc == ESC_WOULD_BLOCK || rc == ESC_PENDING;
}
