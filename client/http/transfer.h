/* One request and its reply, with no retry and no redirect. Private to client/http. A transfer
 * borrows its inputs, puts its results in the arena, and runs on the calling thread. */
#pragma once

#include "client/http/request.h"

struct esc_transfer {
	const struct esc_network *network;
	const struct esc_http_request *request;
	struct esc_url url; /* in place of the request's */
	struct esc_deadline deadline;
	struct esc_arena *arena;

	/* The results. */
	bool was_sent;               /* any of the request, also when the transfer fails */
	struct esc_http_reply reply; /* without its outcome */
	struct esc_str location;
	int64_t retry_after; /* 0 if the server names no time */
};

int esc_transfer_run(struct esc_transfer *transfer, struct esc_err *err);
