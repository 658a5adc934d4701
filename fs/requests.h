/* Reads requests into slots and has them answered.
 *
 * The threads that read try each request without waiting for anything. A handler that would have
 * to wait gives up with -EWOULDBLOCK, having changed nothing that matters, and a worker runs the
 * request again from its slot. */
#pragma once

#include "fs/state.h"

struct esc_requests;

/* Returns once the kernel's first request, which sets up the connection, has been answered. */
int esc_requests_start(struct esc_fs *fs, struct esc_requests **ret, struct esc_err *err);
/* Whether the kernel has ended the connection. The main thread is woken when it does. */
bool esc_requests_ended(struct esc_requests *requests);
/* Answers those that have been read, and frees it. Accepts NULL. */
void esc_requests_stop(struct esc_requests *requests);

/* For handlers. */
enum esc_patience esc_request_patience(void);
/* Answers with 0 or -errno, or hands the request to a worker if that is -EWOULDBLOCK. */
void esc_reply_status(fuse_req_t req, int rc);
