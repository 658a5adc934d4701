#include "client/remote/backend/watch_threads.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "client/remote/endpoint.h"
#include "core/base/file.h"
#include "core/base/thread.h"

/* Longer than a server with the usual time-out holds a request for changes. */
#define LONG_POLL_TIMEOUT (30 * ESC_SECOND)
#define PROBE_TIMEOUT (5 * ESC_SECOND)
/* A change to the server's user database is not in its feed, so all is dropped this often. */
#define REFRESH_INTERVAL (300 * ESC_SECOND)

enum {
	PAUSE_MS_MIN = 50,
	PAUSE_MS_MAX = 2000
};

static void set_failure(struct esc_watch_threads *watch, int failure,
			const struct esc_err *reason) {
	ESC_LOCKED(&watch->mutex);
	watch->reason = *reason;
	/* In this order: whoever is woken reads it without the lock. */
	if (atomic_exchange(&watch->failure, failure) != failure)
		esc_change_queue_signal(watch->queue);
}

int esc_watch_threads_check(struct esc_watch_threads *watch, struct esc_err *err) {
	ESC_LOCKED(&watch->mutex);
	int failure = watch->failure;
	return failure ? esc_fail(err, failure, "%s", watch->reason.msg) : 0;
}

static int ask(struct esc_watch_threads *watch, uint64_t since, int64_t timeout,
	       struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err) {
	struct esc_deadline deadline = { esc_clock_monotonic() + timeout, &watch->is_stopping };
	return ESC_CALL(watch->options.conn, esc_wait_changes_op, &since, ret, .arena = arena,
			.deadline = deadline, .err = err);
}

/* Tells a server with a long time-out from a silent one: position 0 is answered at once. */
static int probe(struct esc_watch_threads *watch, struct esc_err *err) {
	ESC_ARENA(arena);
	esc_err_clear(err);
	int rc = ask(watch, 0, PROBE_TIMEOUT, &arena, &(struct esc_changes){ 0 }, err);
	return rc == -ENOSYS ? 0 : rc; /* the next request switches to polling */
}

/* Items that were cached in one mode would never expire, or never be invalidated, in the other. */
static void set_polling(struct esc_watch_threads *watch, bool polls) {
	if (polls == (*watch->poll_ttl != 0))
		return;
	const struct esc_remote_options *options = &watch->options;
	/* Half, since the catalog cache and then the service each keep the list that long. */
	int64_t ttl = polls ? ESC_MAX(options->ttl / 2, 1) : 0;
	watch->catalog->list_ttl = polls ? ttl : options->ttl;
	watch->catalog->grace = polls ? ttl + options->offline : 0;
	*watch->poll_ttl = ttl;
	watch->hides_names = !polls;
	watch->position = 0;
	const struct esc_changes all = { .everything = true };
	esc_catalog_cache_invalidate(watch->catalog, &all);
	esc_change_queue_post(watch->queue, &all);
}

/* Returns 0 too while the backend polls, since the catalog cache then deals with outages. */
static int ask_for_changes(struct esc_watch_threads *watch, int64_t timeout, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_changes changes;
	int rc = ask(watch, watch->position, timeout, &arena, &changes, err);
	if (rc == 0 || rc == -ENOSYS)
		set_polling(watch, rc != 0);
	if (*watch->poll_ttl) {
		esc_err_clear(err);
		return 0;
	}
	if (rc != 0)
		return rc;
	watch->position = changes.position;
	esc_catalog_cache_invalidate(watch->catalog, &changes);
	esc_change_queue_post(watch->queue, &changes);
	return 0;
}

static void *follow_server(void *context) {
	struct esc_watch_threads *watch = context;
	int64_t lost = 0, refreshed = esc_clock_monotonic();
	for (int pause = 0; !watch->is_stopping;) {
		struct esc_err err = { 0 };
		int64_t asked = esc_clock_monotonic();
		int rc = ask_for_changes(watch, lost ? ESC_ENDPOINT_TIMEOUT : LONG_POLL_TIMEOUT,
					 &err);
		bool is_unanswered =
			rc == ESC_OUTAGE && esc_clock_monotonic() - asked >= LONG_POLL_TIMEOUT;
		if (is_unanswered)
			rc = probe(watch, &err);
		int64_t now = esc_clock_monotonic();
		/* A server that has fallen silent may have been so since the request. */
		int64_t since = is_unanswered ? asked : now;
		lost = rc == 0 ? 0 : lost ? lost : since;
		if (rc != ESC_OUTAGE || now - lost >= watch->options.offline)
			set_failure(watch, rc, &err);
		bool is_following = rc == 0 && !*watch->poll_ttl;
		if (is_following && now - refreshed > REFRESH_INTERVAL) {
			refreshed = now;
			esc_change_queue_post(watch->queue,
					      &(struct esc_changes){ .everything = true });
		}
		if (rc != 0) /* so that the server answers at once when it is back */
			watch->position = 0;
		pause = is_following ? 0 : ESC_MIN(2 * pause + PAUSE_MS_MIN, PAUSE_MS_MAX);
		(void)poll(&(struct pollfd){ .fd = watch->stop, .events = POLLIN }, 1, pause);
	}
	return NULL;
}

static void *follow_repo(void *context) {
	const struct esc_watch_threads *watch = context;
	struct pollfd fds[] = { { .fd = watch->stop, .events = POLLIN },
				{ .fd = watch->local_changes, .events = POLLIN } };
	while (!watch->is_stopping) {
		(void)poll(fds, ESC_COUNT(fds), -1);
		esc_fd_drain(watch->local_changes);
		esc_change_queue_signal(watch->queue);
	}
	return NULL;
}

static int start(struct esc_watch_threads *watch, void *(*follow)(void *context),
		 struct esc_err *err) {
	int rc = esc_thread_start(&watch->threads[watch->thread_count], follow, watch, err);
	watch->thread_count += rc == 0;
	return rc;
}

int esc_watch_threads_start(struct esc_watch_threads *watch, struct esc_err *err) {
	struct esc_repository *repo = watch->options.repo;
	watch->stop = eventfd(0, EFD_CLOEXEC);
	if (watch->stop < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	int rc = watch->local_changes = repo->ops->watch(repo, err);
	if (rc >= 0)
		rc = start(watch, follow_repo, err);
	if (rc == 0)
		rc = ask_for_changes(watch, ESC_ENDPOINT_TIMEOUT, err);
	return rc != 0 ? rc : start(watch, follow_server, err);
}

void esc_watch_threads_stop(struct esc_watch_threads *watch) {
	watch->is_stopping = true;
	eventfd_write(watch->stop, 1);
	while (watch->thread_count)
		pthread_join(watch->threads[--watch->thread_count], NULL);
	esc_fd_close(&watch->stop);
	esc_fd_close(&watch->local_changes);
}
