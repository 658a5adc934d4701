/* What a thread does with a request: the login, the route, and the reply to a failure. */
#pragma once

#include "core/api/http/state.h"

/* For the thread that moves bytes: it never waits. If it leaves no reply, it has done nothing. */
bool esc_pending_request_run_nonblocking(struct esc_pending_request *request);
/* For a request's task. It leaves a reply, or says that the request must wait. */
void esc_pending_request_run(struct esc_task *task);
/* Replaces the reply with the API's error. */
void esc_answer_failure(struct esc_pending_request *request, int rc, const struct esc_err *err);
/* Writes the API's error for a failure of esc_login(), and returns its status. */
int esc_login_error_write(struct esc_buf *buf, int rc, int64_t wait, const struct esc_err *err);
