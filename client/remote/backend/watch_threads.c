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

static void set_failure(struct esc_ears *ears, int failure, const struct esc_err *reason) {
	ESC_LOCKED(&ears->mutex);
	ears->reason = *reason;
	/* In this order: whoever is woken reads it without the lock. */
	if (atomic_exchange(&ears->failure, failure) != failure)
		esc_bulletin_ring(ears->bulletin);
}

int esc_ears_check(struct esc_ears *ears, struct esc_err *err) {
	ESC_LOCKED(&ears->mutex);
	int failure = ears->failure;
	return failure ? esc_fail(err, failure, "%s", ears->reason.msg) : 0;
}

static int ask(struct esc_ears *ears, uint64_t since, int64_t patience, struct esc_arena *arena,
	       struct esc_news *ret, struct esc_err *err) {
	struct esc_deadline deadline = { esc_clock_steady() + patience, &ears->is_stopping };
	return ESC_ASK(ears->options->desk, await_news, since, deadline, arena, ret, err);
}

/* A service with a long time-out is not silent: it answers a question from the start at once. */
static int probe(struct esc_ears *ears, struct esc_err *err) {
	ESC_ARENA(arena);
	esc_err_clear(err);
	return ask(ears, 0, PROBE_TIME, &arena, &(struct esc_news){ 0 }, err);
}

static int ask_for_news(struct esc_ears *ears, int64_t patience, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_news news;
	int rc = ask(ears, ears->position, patience, &arena, &news, err);
	if (rc != 0)
		return rc;
	ears->position = news.position;
	esc_atlas_doubt(ears->atlas, &news);
	esc_bulletin_post(ears->bulletin, &news);
	return 0;
}

static void *follow_service(void *context) {
	struct esc_ears *ears = context;
	int64_t lost = 0, reviewed = esc_clock_steady();
	for (int pause = 0; !ears->is_stopping;) {
		struct esc_err err = { 0 };
		int64_t asked = esc_clock_steady();
		int rc = ask_for_news(ears, lost ? ESC_LINK_TIMEOUT : QUESTION_TIME, &err);
		bool is_unanswered =
			rc == ESC_OUTAGE && esc_clock_steady() - asked >= QUESTION_TIME;
		if (is_unanswered)
			rc = probe(ears, &err);
		int64_t now = esc_clock_steady();
		/* A service that has fallen silent may have been so since the question. */
		int64_t since = is_unanswered ? asked : now;
		lost = rc == 0 ? 0 : lost ? lost : since;
		if (rc != ESC_OUTAGE || now - lost >= ears->options->offline)
			set_failure(ears, rc, &err);
		if (rc == 0 && now - reviewed > REVIEW_INTERVAL) {
			reviewed = now;
			esc_bulletin_post(ears->bulletin, &(struct esc_news){ .everything = true });
		}
		if (rc != 0) /* so that the first question to be answered is answered at once */
			ears->position = 0;
		pause = rc == 0 ? 0 : ESC_MIN(2 * pause + PAUSE_MS_MIN, PAUSE_MS_MAX);
		(void)poll(&(struct pollfd){ .fd = ears->stop, .events = POLLIN }, 1, pause);
	}
	return NULL;
}

static void *follow_home(void *context) {
	const struct esc_ears *ears = context;
	struct pollfd fds[] = { { .fd = ears->stop, .events = POLLIN },
				{ .fd = ears->home_news, .events = POLLIN } };
	while (!ears->is_stopping) {
		(void)poll(fds, ESC_COUNT(fds), -1);
		esc_fd_drain(ears->home_news);
		esc_bulletin_ring(ears->bulletin);
	}
	return NULL;
}

static int start(struct esc_ears *ears, void *(*follow)(void *context), struct esc_err *err) {
	int rc = esc_thread_start(&ears->threads[ears->thread_count], follow, ears, err);
	ears->thread_count += rc == 0;
	return rc;
}

int esc_ears_start(struct esc_ears *ears, struct esc_err *err) {
	struct esc_source *home = ears->options->home;
	pthread_mutex_init(&ears->mutex, NULL);
	ears->home_news = -1;
	ears->stop = eventfd(0, EFD_CLOEXEC);
	int rc = ears->stop < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
	if (rc == 0 && home) {
		ears->home_news = home->ops->watch(home, err);
		rc = ears->home_news < 0 ? ears->home_news : start(ears, follow_home, err);
	}
	if (rc != 0 || !ears->options->desk->ops->await_news)
		return rc;
	rc = ask_for_news(ears, ESC_LINK_TIMEOUT, err);
	return rc != 0 ? rc : start(ears, follow_service, err);
}

void esc_ears_stop(struct esc_ears *ears) {
	ears->is_stopping = true;
	eventfd_write(ears->stop, 1);
	while (ears->thread_count)
		pthread_join(ears->threads[--ears->thread_count], NULL);
	esc_fd_close(&ears->stop);
	esc_fd_close(&ears->home_news);
}
