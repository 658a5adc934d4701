#include "client/remote/backend/watch_threads.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "client/remote/endpoint.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/thread.h"

/* Longer than a service with the usual time-out lets a question wait for news. */
#define QUESTION_TIME (30 * ESC_SECOND)
#define PROBE_TIME (5 * ESC_SECOND)
/* A change to the service's user database makes no news. */
#define REVIEW_INTERVAL (300 * ESC_SECOND)

enum {
	PAUSE_MS_MIN = 50,
	PAUSE_MS_MAX = 2000
};

static void set_failure(struct esc_watch_threads *watch_threads, int failure,
			const struct esc_err *reason) {
	ESC_LOCKED(&watch_threads->mutex);
	watch_threads->reason = *reason;
	/* In this order: whoever is woken reads it without the lock. */
	if (atomic_exchange(&watch_threads->failure, failure) != failure)
		esc_change_queue_ring(watch_threads->change_queue);
}

int esc_watch_threads_check(struct esc_watch_threads *watch_threads, struct esc_err *err) {
	ESC_LOCKED(&watch_threads->mutex);
	int failure = watch_threads->failure;
	return failure ? esc_fail(err, failure, "%s", watch_threads->reason.msg) : 0;
}

static int ask(struct esc_watch_threads *watch_threads, uint64_t since, int64_t timeout,
	       struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err) {
	struct esc_deadline deadline = { esc_clock_steady() + timeout,
					 &watch_threads->is_stopping };
	return ESC_ASK(watch_threads->options.conn, wait_changes, since, deadline, arena, ret, err);
}

/* A service with a long time-out is not silent: it answers a question from the start at once. */
static int probe(struct esc_watch_threads *watch_threads, struct esc_err *err) {
	ESC_ARENA(arena);
	esc_err_clear(err);
	int rc = ask(watch_threads, 0, PROBE_TIME, &arena, &(struct esc_changes){ 0 }, err);
	return rc == -ENOSYS ? 0 : rc; /* the next request switches to polling */
}

/* Items that were cached in one mode would never expire, or never be invalidated, in the other. */
static void set_polling(struct esc_watch_threads *watch_threads, bool polls) {
	if (polls == (*watch_threads->poll_ttl != 0))
		return;
	const struct esc_remote_options *options = &watch_threads->options;
	/* Half, since the catalog cache and then the service each keep the list that long. */
	int64_t ttl = polls ? ESC_MAX(options->ttl / 2, 1) : 0;
	watch_threads->catalog_cache->list_life = polls ? ttl : options->ttl;
	watch_threads->catalog_cache->grace = polls ? ttl + options->offline : 0;
	*watch_threads->poll_ttl = ttl;
	watch_threads->position = 0;
	const struct esc_changes all = { .everything = true };
	esc_catalog_cache_invalidate(watch_threads->catalog_cache, &all);
	esc_change_queue_post(watch_threads->change_queue, &all);
}

/* Returns 0 too while the backend polls, since the catalog cache then deals with outages. */
static int ask_for_changes(struct esc_watch_threads *watch_threads, int64_t timeout,
			   struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_changes changes;
	int rc = ask(watch_threads, watch_threads->position, timeout, &arena, &changes, err);
	if (rc == 0 || rc == -ENOSYS)
		set_polling(watch_threads, rc != 0);
	if (*watch_threads->poll_ttl) {
		esc_err_clear(err);
		return 0;
	}
	if (rc != 0)
		return rc;
	watch_threads->position = changes.position;
	esc_catalog_cache_invalidate(watch_threads->catalog_cache, &changes);
	esc_change_queue_post(watch_threads->change_queue, &changes);
	return 0;
}

static void *follow_service(void *context) {
	struct esc_watch_threads *watch_threads = context;
	int64_t lost = 0, reviewed = esc_clock_steady();
	for (int pause = 0; !watch_threads->is_stopping;) {
		struct esc_err err = { 0 };
		int64_t asked = esc_clock_steady();
		int rc = ask_for_changes(watch_threads, lost ? ESC_ENDPOINT_TIMEOUT : QUESTION_TIME,
					 &err);
		bool is_unanswered =
			rc == ESC_OUTAGE && esc_clock_steady() - asked >= QUESTION_TIME;
		if (is_unanswered)
			rc = probe(watch_threads, &err);
		int64_t now = esc_clock_steady();
		/* A service that has fallen silent may have been so since the question. */
		int64_t since = is_unanswered ? asked : now;
		lost = rc == 0 ? 0 : lost ? lost : since;
		if (rc != ESC_OUTAGE || now - lost >= watch_threads->options.offline)
			set_failure(watch_threads, rc, &err);
		bool is_following = rc == 0 && !*watch_threads->poll_ttl;
		if (is_following && now - reviewed > REVIEW_INTERVAL) {
			reviewed = now;
			esc_change_queue_post(watch_threads->change_queue,
					      &(struct esc_changes){ .everything = true });
		}
		if (rc != 0) /* so that the first question to be answered is answered at once */
			watch_threads->position = 0;
		pause = is_following ? 0 : ESC_MIN(2 * pause + PAUSE_MS_MIN, PAUSE_MS_MAX);
		(void)poll(&(struct pollfd){ .fd = watch_threads->stop, .events = POLLIN }, 1,
			   pause);
	}
	return NULL;
}

static void *follow_home(void *context) {
	const struct esc_watch_threads *watch_threads = context;
	struct pollfd fds[] = { { .fd = watch_threads->stop, .events = POLLIN },
				{ .fd = watch_threads->local_changes, .events = POLLIN } };
	while (!watch_threads->is_stopping) {
		(void)poll(fds, ESC_COUNT(fds), -1);
		esc_fd_drain(watch_threads->local_changes);
		esc_change_queue_ring(watch_threads->change_queue);
	}
	return NULL;
}

static int start(struct esc_watch_threads *watch_threads, void *(*follow)(void *context),
		 struct esc_err *err) {
	int rc = esc_thread_start(&watch_threads->threads[watch_threads->thread_count], follow,
				  watch_threads, err);
	watch_threads->thread_count += rc == 0;
	return rc;
}

int esc_watch_threads_start(struct esc_watch_threads *watch_threads, struct esc_err *err) {
	struct esc_source *repo = watch_threads->options.repo;
	watch_threads->stop = eventfd(0, EFD_CLOEXEC);
	if (watch_threads->stop < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	int rc = watch_threads->local_changes = repo->ops->watch(repo, err);
	if (rc >= 0)
		rc = start(watch_threads, follow_home, err);
	if (rc == 0)
		rc = ask_for_changes(watch_threads, ESC_ENDPOINT_TIMEOUT, err);
	return rc != 0 ? rc : start(watch_threads, follow_service, err);
}

void esc_watch_threads_stop(struct esc_watch_threads *watch_threads) {
	watch_threads->is_stopping = true;
	eventfd_write(watch_threads->stop, 1);
	while (watch_threads->thread_count)
		pthread_join(watch_threads->threads[--watch_threads->thread_count], NULL);
	esc_fd_close(&watch_threads->stop);
	esc_fd_close(&watch_threads->local_changes);
}
