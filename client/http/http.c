#include "client/http/http.h"

#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>

#include "client/http/transfer.h"
#include "core/base/debug.h"

#define FIRST_BACKOFF (200 * ESC_MILLISECOND)

enum {
	ATTEMPTS_MAX = 3,
	DOUBLINGS_MAX = 4, /* of the pause */
	REDIRECTS_MAX = 4,
	/* A server may truncate what it echoes, so only this many bytes are compared. */
	ECHO_BYTES = 16,
};

static bool is_redirect(const struct esc_transfer *transfer) {
	int status = transfer->reply.status;
	bool is_get = !transfer->request->method && !transfer->request->content_type;
	return transfer->location.len &&
	       (status == 307 || status == 308 || (is_get && status >= 301 && status <= 303));
}

static enum esc_http_failure classify_failure(const struct esc_http_request *request,
					      const struct esc_http_reply *reply) {
	enum esc_http_failure failure =
		request->classify ? request->classify(reply) : ESC_HTTP_BY_STATUS;
	if (failure != ESC_HTTP_BY_STATUS)
		return failure;
	if (reply->status == 429)
		return ESC_HTTP_THROTTLED;
	return reply->status == 408 || reply->status >= 500 ? ESC_HTTP_TRANSIENT : ESC_HTTP_REFUSED;
}

/* A provider's path is left out, because it is made from values, which may be secret. */
static void debug_transfer(const struct esc_transfer *transfer, int rc, int64_t start) {
	const struct esc_http_request *request = transfer->request;
	const struct esc_peer *peer = request->peer;
	const char *method = request->content_type ? "POST" : "GET";
	const char *host = strstr(transfer->url.text, "//") + 2,
		   *path = host + strcspn(host, "/?#");
	char status[sizeof("-2147483648")];
	(void)snprintf(status, sizeof(status), "%d", transfer->reply.status);
	esc_debug_since(start, "http %s %s %.*s: %s", request->method ? request->method : method,
			peer && peer->socket ? peer->socket : transfer->url.origin,
			peer ? (int)strcspn(path, "?#") : 4, peer ? path : "/...",
			rc < 0 ? esc_debug_outcome(rc) : status);
}

static int run_with_redirects(struct esc_transfer *transfer, struct esc_err *err) {
	const char *origin = transfer->url.origin;
	for (int count = 0; count <= REDIRECTS_MAX; count++) {
		int64_t start = esc_debug_start();
		int rc = esc_transfer_run(transfer, err);
		if (esc_debug_is_on())
			debug_transfer(transfer, rc, start);
		if (rc < 0 || !is_redirect(transfer))
			return rc;
		struct esc_url target;
		rc = esc_url_parse(transfer->arena, &transfer->url, transfer->location, &target,
				   err);
		if (rc < 0)
			return esc_fail(err, rc, "%s redirects", origin);
		bool leaves = !esc_str_is_nocase(esc_str_of(target.origin), origin);
		if (leaves &&
		    classify_failure(transfer->request, &transfer->reply) == ESC_HTTP_TRANSIENT)
			return esc_fail(
				err, ESC_OUTAGE,
				"%s redirects to another node, as a standby does, and escfs "
				"follows no redirect to another scheme, host or port",
				origin);
		if (leaves)
			return esc_fail(
				err, -EPERM,
				"%s redirects to %s, and escfs follows no redirect to another "
				"scheme, host or port",
				origin, ESC_QUOTE_TEXT(target.origin));
		transfer->url = target;
	}
	return esc_fail(err, -ELOOP, "%s redirects more than %d times", origin, REDIRECTS_MAX);
}

/* Sets the reply's outcome, and returns whether to send the request again. */
static bool should_retry(struct esc_transfer *transfer, int rc, int attempt) {
	const struct esc_http_request *request = transfer->request;
	bool has_attempts = attempt < ATTEMPTS_MAX;
	struct esc_http_reply *reply = &transfer->reply;
	if (rc < 0 && is_redirect(transfer)) /* a retry would be redirected too */
		return false;
	if (rc < 0)
		return rc == ESC_OUTAGE && has_attempts &&
		       (request->may_repeat || !transfer->was_sent);
	if (reply->status / 100 == 2)
		return false;
	enum esc_http_failure failure = classify_failure(request, reply);
	reply->outcome = failure == ESC_HTTP_REFUSED ? -EREMOTEIO : ESC_OUTAGE;
	if (failure == ESC_HTTP_THROTTLED)
		return has_attempts || request->retries_while_throttled;
	return has_attempts && (failure == ESC_HTTP_UNAVAILABLE ||
				(failure == ESC_HTTP_TRANSIENT && request->may_repeat));
}

/* Sleeps before a retry. Returns false, without sleeping, if the deadline would pass first. */
static bool back_off(int attempt, const struct esc_transfer *transfer) {
	uint16_t jitter = 0;
	if (getrandom(&jitter, sizeof(jitter), GRND_NONBLOCK) < 0)
		jitter = (uint16_t)esc_clock_monotonic();
	int64_t half = (FIRST_BACKOFF << ESC_MIN(attempt - 1, DOUBLINGS_MAX)) / 2;
	int64_t pause = ESC_MAX(transfer->retry_after, half) + half * jitter / UINT16_MAX;
	if (pause >= esc_deadline_left(transfer->deadline))
		return false;
	const struct esc_deadline end = { esc_clock_monotonic() + pause,
					  transfer->deadline.abandoned };
	const atomic_bool *stops = transfer->request->cancel_retries;
	for (int wait_ms; (wait_ms = esc_deadline_poll_timeout(end));)
		(void)poll(NULL, 0, wait_ms);
	return !(stops && *stops) && esc_deadline_left(transfer->deadline) > 0;
}

struct esc_str esc_http_reply_header(const struct esc_http_reply *reply, const char *name) {
	for (struct esc_str rest = reply->headers, line, key, value; rest.len;) {
		(void)esc_str_cut(rest, '\n', &line, &rest);
		if (esc_str_cut(line, ':', &key, &value) && esc_str_is_nocase(key, name))
			return esc_str_trim(value);
	}
	return ESC_STR("");
}

int64_t esc_http_reply_time(const struct esc_http_reply *reply) {
	ESC_ARENA(arena);
	struct tm parts = { 0 };
	if (!strptime(esc_arena_copy(&arena, esc_http_reply_header(reply, "Date")).ptr,
		      "%a, %d %b %Y %H:%M:%S GMT", &parts))
		return 0;
	time_t seconds = timegm(&parts);
	return seconds > 0 && seconds <= UINT32_MAX ? seconds * ESC_SECOND : 0;
}

bool esc_http_is_echo(struct esc_str message, struct esc_str sent) {
	struct esc_str start = esc_str_slice(sent, 0, ESC_MIN(sent.len, ECHO_BYTES));
	return start.len && esc_str_find(message, start) < message.len;
}

int esc_http_call(const struct esc_network *network, const struct esc_http_request *request,
		  struct esc_deadline deadline, struct esc_arena *arena, struct esc_http_reply *ret,
		  struct esc_err *err) {
	struct esc_url url;
	int rc = esc_url_parse(arena, NULL, request->url, &url, err);
	if (rc < 0)
		return rc;
	for (int attempt = 1;; attempt++) {
		struct esc_transfer transfer = { .network = network,
						 .request = request,
						 .url = url,
						 .deadline = deadline,
						 .arena = arena };
		struct esc_err cause = { 0 };
		rc = run_with_redirects(&transfer, &cause);
		if (request->ret_was_sent)
			*request->ret_was_sent = transfer.was_sent;
		if (should_retry(&transfer, rc, attempt) && !request->is_tried_once &&
		    back_off(attempt, &transfer))
			continue;
		if (rc < 0)
			return esc_fail(err, rc, "%s", cause.msg);
		*ret = transfer.reply;
		return 0;
	}
}
