#include "fs/requests.h"

#include <linux/fuse.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
	/* One is kept busy by eight clients, mostly in the kernel. A second saves about a tenth. */
	READERS = 2,
	WORKERS_MAX = 32,
	NUDGE_SIGNAL = SIGURG, /* gets a reader out of read() */
};

struct esc_requests {
	struct esc_fs *fs;
	pthread_t readers[READERS], workers[WORKERS_MAX];
	size_t reader_count;
	atomic_size_t readers_ended;
	atomic_bool stopping;

	pthread_mutex_t mutex;
	pthread_cond_t work, slot_freed;
	size_t worker_count, idle_count;
	bool no_more_work;
	struct esc_slot *free[ESC_SLOTS]; /* a stack, so that few slots are ever touched */
	size_t free_count;
	struct esc_slot *queue[ESC_SLOTS];
	size_t queue_start, queue_count;
};

/* libfuse passes a handler nothing that could carry these. */
static _Thread_local enum esc_patience patience;
static _Thread_local bool handed_on;

enum esc_patience esc_request_patience(void) {
	return patience;
}

void esc_reply_status(fuse_req_t req, int rc) {
	handed_on = rc == -EWOULDBLOCK && patience == ESC_NO_WAIT;
	if (handed_on)
		fuse_reply_none(req);
	else
		fuse_reply_err(req, -rc);
}

static struct fuse_in_header *header_of(struct esc_slot *slot) {
	return (struct fuse_in_header *)slot->request;
}

/* Returns whether it was answered. */
static bool run(struct esc_requests *requests, struct esc_slot *slot, enum esc_patience how) {
	patience = how;
	handed_on = false;
	fuse_session_process_buf(
		requests->fs->session,
		&(struct fuse_buf){ .mem = slot->request, .size = header_of(slot)->len });
	if (!handed_on)
		header_of(slot)->len = 0;
	return !handed_on;
}

/* Gives back the slot that is done, if any, and waits for the next. NULL when it is time to stop.
 */
static struct esc_slot *next_work(struct esc_requests *requests, struct esc_slot *done) {
	ESC_LOCKED(&requests->mutex);
	if (done) {
		requests->free[requests->free_count++] = done;
		pthread_cond_signal(&requests->slot_freed);
	}
	requests->idle_count++;
	while (!requests->queue_count && !requests->no_more_work)
		pthread_cond_wait(&requests->work, &requests->mutex);
	requests->idle_count--;
	if (!requests->queue_count)
		return NULL;
	requests->queue_count--;
	return requests->queue[requests->queue_start++ % ESC_SLOTS];
}

static void *work(void *context) {
	for (struct esc_slot *slot = NULL; (slot = next_work(context, slot));)
		run(context, slot, ESC_MAY_WAIT);
	return NULL;
}

static int add_worker(struct esc_requests *requests) {
	int error =
		pthread_create(&requests->workers[requests->worker_count], NULL, work, requests);
	requests->worker_count += !error;
	return -error;
}

static struct esc_slot *take_slot(struct esc_requests *requests) {
	ESC_LOCKED(&requests->mutex);
	while (!requests->free_count)
		pthread_cond_wait(&requests->slot_freed, &requests->mutex);
	return requests->free[--requests->free_count];
}

static void hand_on(struct esc_requests *requests, struct esc_slot *slot) {
	ESC_LOCKED(&requests->mutex);
	requests->queue[(requests->queue_start + requests->queue_count++) % ESC_SLOTS] = slot;
	if (requests->queue_count > requests->idle_count && requests->worker_count < WORKERS_MAX)
		(void)add_worker(requests); /* there is one already */
	pthread_cond_signal(&requests->work);
}

/* Returns 1 with a request, 0 if there is none yet, or -errno when there will be no more. */
static int receive(struct esc_requests *requests, struct esc_slot *slot) {
	if (read(fuse_session_fd(requests->fs->session), slot->request, sizeof(slot->request)) > 0)
		return 1;
	/* ENOENT is a request that was interrupted before it could be read. */
	return errno == EINTR || errno == EAGAIN || errno == ENOENT ? 0 : esc_negative(-errno);
}

static void *read_requests(void *context) {
	struct esc_requests *requests = context;
	struct esc_slot *slot = take_slot(requests);
	for (int rc = 0; rc >= 0 && !requests->stopping;) {
		rc = receive(requests, slot);
		if (rc > 0 && !run(requests, slot, ESC_NO_WAIT)) {
			hand_on(requests, slot);
			slot = take_slot(requests);
		}
	}
	requests->readers_ended++;
	eventfd_write(requests->fs->wake, 1);
	return NULL;
}

static int greet(struct esc_requests *requests, struct esc_err *err) {
	struct esc_slot *slot = &requests->fs->shared->slots[0];
	int rc;
	while ((rc = receive(requests, slot)) == 0)
		continue;
	if (rc < 0)
		return esc_fail(err, rc, "cannot read from /dev/fuse: %s", strerror(-rc));
	run(requests, slot, ESC_MAY_WAIT);
	if (fuse_session_exited(requests->fs->session))
		return esc_fail(err, -EPROTO, "this kernel's FUSE cannot enforce POSIX ACLs");
	return 0;
}

static void stop_workers(struct esc_requests *requests) {
	{
		ESC_LOCKED(&requests->mutex);
		requests->no_more_work = true;
		pthread_cond_broadcast(&requests->work);
	}
	for (size_t i = 0; i < requests->worker_count; i++)
		pthread_join(requests->workers[i], NULL);
	free(requests);
}

static void do_nothing(int signal) {
	(void)signal;
}

static void allow_nudges(void) {
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, NUDGE_SIGNAL);
	sigaction(NUDGE_SIGNAL, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static int start_threads(struct esc_requests *requests, struct esc_err *err) {
	int rc = add_worker(requests);
	while (rc == 0 && requests->reader_count < READERS) {
		rc = -pthread_create(&requests->readers[requests->reader_count], NULL,
				     read_requests, requests);
		requests->reader_count += rc == 0;
	}
	return rc < 0 ? esc_fail(err, rc, "cannot start a thread: %s", strerror(-rc)) : 0;
}

int esc_requests_start(struct esc_fs *fs, struct esc_requests **ret, struct esc_err *err) {
	struct esc_requests *requests = calloc(1, sizeof(*requests));
	if (!requests)
		return esc_fail_memory(err);
	requests->fs = fs;
	pthread_mutex_init(&requests->mutex, NULL);
	pthread_cond_init(&requests->work, NULL);
	pthread_cond_init(&requests->slot_freed, NULL);
	for (size_t i = ESC_SLOTS; i-- > 0;)
		requests->free[requests->free_count++] = &fs->shared->slots[i];
	allow_nudges();

	int rc = greet(requests, err);
	if (rc == 0)
		rc = start_threads(requests, err);
	if (rc < 0)
		esc_requests_stop(requests);
	else
		*ret = requests;
	return rc;
}

bool esc_requests_ended(struct esc_requests *requests) {
	return requests->readers_ended > 0;
}

void esc_requests_stop(struct esc_requests *requests) {
	if (!requests)
		return;
	requests->stopping = true;
	/* A nudge that comes just before read() is lost, so repeat it. */
	while (requests->readers_ended < requests->reader_count) {
		for (size_t i = 0; i < requests->reader_count; i++)
			pthread_kill(requests->readers[i], NUDGE_SIGNAL);
		usleep(1000);
	}
	for (size_t i = 0; i < requests->reader_count; i++)
		pthread_join(requests->readers[i], NULL);
	stop_workers(requests);
}
