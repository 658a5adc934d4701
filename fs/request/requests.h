/* Reads the kernel's requests into slots and runs their handlers. The worker's main thread starts,
 * stops and frees it.
 *
 * Reader threads run each request without blocking. A handler that would have to block gives up
 * with ESC_WOULD_BLOCK, having changed nothing that matters, and an executor thread runs the
 * request again from its slot. If the handler then waits for a provider (ESC_PENDING), the request
 * is parked, and runs again each time that a provider answers. */
#pragma once

#include "fs/request/queue.h"
#include "fs/request/state.h"

struct esc_requests;

/* Sets fs->requests. Returns once FUSE_INIT has been answered. */
int esc_requests_start(struct esc_fs *fs, struct esc_err *err);
/* Whether the kernel has ended the connection. The main thread is woken when it does. */
bool esc_requests_ended(struct esc_requests *requests);
/* Has the parked requests run again. */
void esc_requests_wake(struct esc_requests *requests);
struct esc_queue *esc_requests_queue(struct esc_requests *requests);
bool esc_requests_are_stopping(struct esc_requests *requests);
/* Finishes the requests that have been read and are not parked. Accepts NULL. */
void esc_requests_stop(struct esc_requests *requests);
/* Call it after esc_requests_stop(). Accepts NULL. */
void esc_requests_free(struct esc_requests *requests);

/* The rest is for handlers, and concerns the request that the calling thread is running. */
enum esc_blocking esc_request_blocking(void);
/* Whether an earlier worker had the request, and may have done any part of it. */
bool esc_request_is_replay(void);
/* Where a handler records its progress, so that a rerun or a replay repeats nothing. It starts as
 * 0. */
uint32_t *esc_request_resume_state(void);
/* Who asks for providers' results, and since when the request has waited for them. */
struct esc_lease_request esc_request_for_leases(const struct esc_caller *caller);
/* Allows the debug line to show the name that is looked up: it is no key inside a secret. */
void esc_request_show_name(void);
/* Replies with 0 or -errno. If `rc` says to wait, it defers the request instead. */
void esc_reply_status(fuse_req_t req, int rc);

static inline bool esc_request_must_wait(int rc) {
	return rc == ESC_WOULD_BLOCK || rc == ESC_PENDING;
}
