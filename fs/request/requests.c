#include "fs/request/requests.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "fs/request/trace.h"

enum {
	/* Eight clients keep one reader busy, mostly in the kernel. A second saves about a
	 * tenth. */
	READERS = 2,
	EXECUTORS_AT_FIRST = 2,
	EXECUTORS_MAX = 32,
	WAKE_SIGNAL = SIGURG, /* gets a reader out of read() */
};

struct esc_requests {
	struct esc_fs *fs;
	struct esc_queue *queue;
	pthread_t readers[READERS], timeout_thread;
	size_t reader_count;
	bool has_timeout_thread;
	atomic_size_t readers_ended;
	atomic_bool stopping;

	pthread_mutex_t spawn_lock;
	pthread_t executors[EXECUTORS_MAX];
	size_t executor_count;
};

/* The request that this thread is running. libfuse passes a handler nothing that could carry it. */
static _Thread_local struct {
	struct esc_slot *slot;
	enum esc_blocking blocking;
	bool is_deferred;
	int status;          /* for the debug line */
	bool name_is_public; /* the same */
} current;

enum esc_blocking esc_request_blocking(void) {
	return current.blocking;
}

bool esc_request_is_replay(void) {
	return current.slot->is_replay;
}

uint32_t *esc_request_resume_state(void) {
	return &current.slot->resume_state;
}

struct esc_lease_request esc_request_for_leases(const struct esc_caller *caller) {
	return (struct esc_lease_request){ .caller = caller,
					   .since = current.blocking == ESC_BLOCKING
							    ? current.slot->since
							    : INT64_MAX,
					   .is_shared = true };
}

void esc_request_show_name(void) {
	current.name_is_public = true;
}

void esc_reply_status(fuse_req_t req, int rc) {
	current.status = rc;
	current.is_deferred =
		rc == ESC_PENDING || (rc == ESC_WOULD_BLOCK && current.blocking == ESC_NONBLOCKING);
	if (current.is_deferred)
		fuse_reply_none(req);
	else
		fuse_reply_err(req, -esc_errno(rc));
}

static void dispatch(struct esc_fs *fs, struct esc_slot *slot) {
	fuse_session_process_buf(
		fs->session,
		&(struct fuse_buf){ .mem = slot->request, .size = esc_slot_header(slot)->len });
}

/* A try that only passes the request to an executor gets no line. */
static void dispatch_and_trace(struct esc_fs *fs, struct esc_slot *slot) {
	bool is_first_try = current.blocking == ESC_NONBLOCKING;
	struct esc_trace trace =
		esc_trace_begin(fs, slot, is_first_try ? esc_clock_monotonic() : slot->since);
	current.status = 0;
	current.name_is_public = false;
	dispatch(fs, slot);
	const char *outcome = esc_debug_outcome(esc_errno(current.status));
	if (current.is_deferred)
		outcome = is_first_try ? NULL : "waits for a provider";
	esc_trace_end(&trace, outcome, current.name_is_public);
}

/* Returns whether the request was answered. */
static bool run(struct esc_requests *requests, struct esc_slot *slot, enum esc_blocking blocking) {
	current.slot = slot;
	current.blocking = blocking;
	current.is_deferred = false;
	if (esc_debug_is_on())
		dispatch_and_trace(requests->fs, slot);
	else
		dispatch(requests->fs, slot);
	if (!current.is_deferred)
		esc_slot_clear(slot);
	return !current.is_deferred;
}

static void fail(struct esc_requests *requests, struct esc_slot *slot, int rc) {
	esc_slot_fail(slot, fuse_session_fd(requests->fs->session), rc);
}

static void *work(void *context) {
	struct esc_requests *requests = context;
	for (struct esc_queue_item *item; (item = esc_queue_take_work(requests->queue));) {
		if (item->error == -ECHILD) /* see yield_dir_lock() */
			fuse_lowlevel_notify_inval_inode(requests->fs->session, item->header.nodeid,
							 -1, 0);
		if (item->error && esc_debug_is_on()) {
			struct esc_trace trace =
				esc_trace_begin(requests->fs, item->slot, item->slot->since);
			esc_trace_end(&trace, esc_debug_outcome(item->error), false);
		}
		if (item->error)
			fail(requests, item->slot, item->error);
		if (item->error || run(requests, item->slot, ESC_BLOCKING))
			esc_queue_release(requests->queue, item);
		else
			esc_queue_park(requests->queue, item);
	}
	return NULL;
}

static int add_executor(struct esc_requests *requests) {
	ESC_LOCKED(&requests->spawn_lock);
	if (requests->executor_count == EXECUTORS_MAX || requests->stopping)
		return 0;
	int error = pthread_create(&requests->executors[requests->executor_count], NULL, work,
				   requests);
	requests->executor_count += !error;
	return -error;
}

static void defer(struct esc_requests *requests, struct esc_queue_item *item) {
	item->slot->since = esc_clock_monotonic();
	if (esc_queue_add(requests->queue, item))
		(void)add_executor(requests); /* on failure, the others will take it */
}

void esc_requests_wake(struct esc_requests *requests) {
	if (esc_queue_wake(requests->queue))
		(void)add_executor(requests);
}

struct esc_queue *esc_requests_queue(struct esc_requests *requests) {
	return requests->queue;
}

bool esc_requests_are_stopping(struct esc_requests *requests) {
	return requests->stopping;
}

static void *watch_timeouts(void *queue) {
	esc_queue_watch_timeouts(queue);
	return NULL;
}

/* The other reader may still be running the request. After EAGAIN, the kernel sends the INTERRUPT
 * again if the request is still pending. */
static void interrupt(struct esc_requests *requests, struct esc_slot *slot) {
	const struct fuse_interrupt_in *body = (const void *)(esc_slot_header(slot) + 1);
	if (!esc_queue_interrupt(requests->queue, body->unique))
		fail(requests, slot, -EAGAIN);
	esc_slot_clear(slot);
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
	struct esc_queue_item *item = esc_queue_take_free(requests->queue);
	for (int rc = 0; rc >= 0 && !requests->stopping;) {
		rc = receive(requests, item->slot);
		if (rc <= 0)
			continue;
		if (esc_slot_header(item->slot)->opcode == FUSE_INTERRUPT) {
			interrupt(requests, item->slot);
		} else if (!run(requests, item->slot, ESC_NONBLOCKING)) {
			defer(requests, item);
			item = esc_queue_take_free(requests->queue);
		}
	}
	requests->readers_ended++;
	eventfd_write(requests->fs->wake, 1);
	return NULL;
}

/* libfuse answers nothing until it has seen FUSE_INIT, so every worker feeds it the saved one. The
 * kernel ignores the repeated reply. */
static int handle_init(struct esc_requests *requests, struct esc_err *err) {
	struct esc_shared *shared = requests->fs->shared;
	const struct fuse_in_header *init_request = (const void *)shared->init_request;
	int rc = init_request->len > 0;
	while (rc == 0)
		rc = receive(requests, &shared->slots[0]);
	if (rc < 0)
		return esc_fail(err, rc, "cannot read from /dev/fuse: %s", strerror(-rc));
	if (!init_request->len) {
		memcpy(shared->init_request, shared->slots[0].request,
		       sizeof(shared->init_request));
		esc_slot_clear(&shared->slots[0]);
	}
	fuse_session_process_buf(
		requests->fs->session,
		&(struct fuse_buf){ .mem = shared->init_request, .size = init_request->len });
	if (fuse_session_exited(requests->fs->session))
		return esc_fail(err, -EPROTO, "this kernel's FUSE cannot enforce POSIX ACLs");
	return 0;
}

static void do_nothing(int signal) {
	(void)signal;
}

static void allow_wake_signal(void) {
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, WAKE_SIGNAL);
	sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static int start_threads(struct esc_requests *requests, struct esc_err *err) {
	int rc = -pthread_create(&requests->timeout_thread, NULL, watch_timeouts, requests->queue);
	requests->has_timeout_thread = rc == 0;
	for (size_t i = 0; rc == 0 && i < EXECUTORS_AT_FIRST; i++)
		rc = add_executor(requests);
	while (rc == 0 && requests->reader_count < READERS) {
		rc = -pthread_create(&requests->readers[requests->reader_count], NULL,
				     read_requests, requests);
		requests->reader_count += rc == 0;
	}
	return rc < 0 ? esc_fail(err, rc, "cannot start a thread: %s", strerror(-rc)) : 0;
}

int esc_requests_start(struct esc_fs *fs, struct esc_err *err) {
	struct esc_requests *requests = calloc(1, sizeof(*requests));
	struct esc_queue *queue = esc_queue_new(fs->shared);
	if (!requests || !queue) {
		free(requests);
		esc_queue_free(queue);
		return esc_fail_memory(err);
	}
	requests->fs = fs;
	requests->queue = queue;
	pthread_mutex_init(&requests->spawn_lock, NULL);
	fs->requests = requests;
	allow_wake_signal();
	int rc = handle_init(requests, err);
	return rc < 0 ? rc : start_threads(requests, err);
}

bool esc_requests_ended(struct esc_requests *requests) {
	return requests->readers_ended > 0;
}

void esc_requests_stop(struct esc_requests *requests) {
	if (!requests)
		return;
	pthread_mutex_lock(&requests->spawn_lock);
	requests->stopping = true;
	pthread_mutex_unlock(&requests->spawn_lock);
	/* A signal that arrives just before read() is lost, so repeat it. */
	while (requests->readers_ended < requests->reader_count) {
		for (size_t i = 0; i < requests->reader_count; i++)
			pthread_kill(requests->readers[i], WAKE_SIGNAL);
		usleep(1000);
	}
	for (size_t i = 0; i < requests->reader_count; i++)
		pthread_join(requests->readers[i], NULL);
	esc_queue_close(requests->queue);
	for (size_t i = 0; i < requests->executor_count; i++)
		pthread_join(requests->executors[i], NULL);
	if (requests->has_timeout_thread)
		pthread_join(requests->timeout_thread, NULL);
}

void esc_requests_free(struct esc_requests *requests) {
	if (requests)
		esc_queue_free(requests->queue);
	free(requests);
}
