/* The worker of mount.h. */
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/signals.h"
#include "fs/cache/evict.h"
#include "fs/cache/invalidate.h"
#include "fs/cache/root.h"
#include "fs/daemon/control.h"
#include "fs/daemon/status.h"
#include "fs/mount.h"
#include "fs/ops/ops.h"
#include "fs/request/process.h"
#include "fs/shm/recover.h"
#include "fs/shm/slots.h"

/* False if the supervisor is gone, or has no more use for this worker. */
static bool hear_supervisor(struct esc_fs *fs) {
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	int rc = esc_control_receive(ESC_CONTROL_FD, 0, &arena, &message);
	if (rc == 0 && message.word == ESC_SAY_STATUS)
		esc_status_send(message.fd, fs->shared, fs);
	return rc != -EPIPE;
}

/* The main thread's work, until a signal or the end of the connection. */
static void keep_fresh(struct esc_fs *fs, int signals, int news) {
	struct pollfd fds[] = { { .fd = signals, .events = POLLIN },
				{ .fd = ESC_CONTROL_FD, .events = POLLIN },
				{ .fd = news, .events = POLLIN },
				{ .fd = fs->wake, .events = POLLIN } };
	while (!fds[0].revents && (!fds[1].revents || hear_supervisor(fs))) {
		esc_fd_drain(news);
		esc_fd_drain(fs->wake);
		if (esc_requests_ended(fs->requests))
			return;
		int push = esc_invalidate_changes(fs), shed = esc_evict(fs);
		(void)poll(fds, ESC_COUNT(fds),
			   push < 0 || shed < 0 ? ESC_MAX(push, shed) : ESC_MIN(push, shed));
	}
}

static void note_answer(void *context, bool failed) {
	struct esc_fs *fs = context;
	esc_fs_count(fs, ESC_COUNT_CALLS);
	if (failed)
		esc_fs_count(fs, ESC_COUNT_CALLS_FAILED);
	if (fs->requests)
		esc_requests_wake(fs->requests);
}

static int start_threads(struct esc_fs *fs, struct esc_err *err) {
	int rc = esc_notify_thread_start(&fs->notifier, fuse_session_fd(fs->session));
	if (rc == 0)
		rc = esc_notify_thread_start(&fs->toucher, -1);
	if (rc < 0)
		return esc_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
	esc_service_listen(fs->service, &(struct esc_listener){ .context = fs,
								.changed = esc_invalidate_listen,
								.answered = note_answer });
	esc_invalidate_listen(fs, NULL); /* anything may have changed while no worker was there */
	return esc_requests_start(fs, err);
}

static int serve(struct esc_fs *fs, const struct esc_work *work, int signals, int news,
		 struct esc_err *err) {
	int rc = esc_audit_queue_start(fs->service, &fs->shared->audit_queue,
				       fs->options->when_audit_is_full, err);
	if (rc == 0)
		rc = start_threads(fs, err);
	if (rc == 0)
		rc = work->serving(work->context, err);
	if (rc == 0 && esc_control_say(ESC_CONTROL_FD, ESC_SAY_DONE, "") == 0)
		keep_fresh(fs, signals, news);
	esc_requests_stop(fs->requests);
	esc_service_abandon_calls(fs->service);
	esc_service_listen(fs->service, NULL);
	esc_requests_free(fs->requests);
	esc_notify_thread_stop(&fs->notifier);
	esc_notify_thread_stop(&fs->toucher);
	return rc;
}

/* Waits to be the only worker. Returns 1 then, or 0 if it is not wanted after all. */
static int take_over(struct esc_fs *fs, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_MESSAGE(order);
	if (esc_control_say(ESC_CONTROL_FD, ESC_SAY_READY, "") < 0 ||
	    esc_control_receive(ESC_CONTROL_FD, -1, &arena, &order) < 0 || order.word != ESC_SAY_GO)
		return 0;
	char program[] = "escfs", path[32];
	struct fuse_args args = FUSE_ARGS_INIT(1, (char *[]){ program });
	fs->session = fuse_session_new(&args, &esc_ops, sizeof(esc_ops), fs);
	fuse_opt_free_args(&args);
	snprintf(path, sizeof(path), "/dev/fd/%d", order.fd);
	if (!fs->session || fuse_session_mount(fs->session, path) < 0)
		return esc_fail(err, -EIO, "cannot start a FUSE session");
	order.fd = -1; /* the session's now */
	esc_ops_prepare(fs->session);
	esc_slots_settle(fs->shared, fuse_session_fd(fs->session));
	esc_table_recover(&fs->table);
	return 1;
}

static int run(struct esc_fs *fs, const struct esc_work *work, struct esc_err *err) {
	ESC_FD(signals) = esc_signals_catch_termination();
	ESC_FD(wake) = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (signals < 0 || wake < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	ESC_FD(news) = esc_service_watch(fs->service, err);
	if (news < 0)
		return news;
	fs->wake = wake;
	int rc = fs->shared->roots.top ? 0 : esc_top_make(fs, err);
	if (rc == 0)
		rc = take_over(fs, err);
	if (rc > 0)
		rc = serve(fs, work, signals, news, err);
	if (fs->session)
		fuse_session_destroy(fs->session);
	return rc;
}

int esc_mount_work(const struct esc_work *work, struct esc_err *err) {
	struct esc_fs fs = { .service = work->service,
			     .options = work->options,
			     .mounter = *work->mounter };
	int rc = esc_shared_open(ESC_MEMORY_FD, &fs.shared, err);
	close(ESC_MEMORY_FD);
	if (rc != 0)
		return rc;
	esc_callers_init(&fs.callers);
	fs.table = (struct esc_table){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .released = PTHREAD_COND_INITIALIZER,
				       .pool = esc_shared_pool(fs.shared),
				       .roots = &fs.shared->roots };
	rc = run(&fs, work, err);
	int flushed = esc_audit_queue_stop(fs.service, rc < 0 ? &(struct esc_err){ 0 } : err);
	esc_callers_done(&fs.callers);
	esc_shared_free(fs.shared);
	return rc < 0 ? rc : flushed;
}

int esc_mount_begin_work(bool *ret_is_first, struct esc_err *err) {
	(void)prctl(PR_SET_NAME, "escfs");
	(void)fcntl(ESC_CONTROL_FD, F_SETFD, FD_CLOEXEC);
	(void)fcntl(ESC_MEMORY_FD, F_SETFD, FD_CLOEXEC);
	struct esc_shared *shared;
	int rc = esc_shared_check(ESC_MEMORY_FD, err);
	if (rc == 0)
		rc = esc_shared_open(ESC_MEMORY_FD, &shared, err);
	if (rc != 0)
		return rc;
	*ret_is_first = !shared->roots.top;
	esc_shared_free(shared);
	return 0;
}

bool esc_mount_resign(const struct esc_err *err) {
	return esc_control_say(ESC_CONTROL_FD, ESC_SAY_FAILED, err->msg) == 0;
}
