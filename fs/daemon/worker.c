/* The worker of mount.h: its start, its takeover of the mount, and its main thread. */
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/debug.h"
#include "core/base/file.h"
#include "core/base/thread.h"
#include "fs/daemon/control.h"
#include "fs/mount.h"
#include "fs/ops/ops.h"

/* False if the supervisor is gone, or is stopping this worker. */
static bool handle_supervisor_message(struct esc_fs *fs) {
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	int rc = esc_control_receive(ESC_CONTROL_FD, 0, &arena, &message);
	if (rc == 0 && message.type == ESC_MSG_STATUS)
		esc_status_send(message.fd, fs->shared, fs);
	return rc != -EPIPE;
}

/* Invalidates and evicts, until a signal, the supervisor or an unmount ends the worker. */
static void main_loop(struct esc_fs *fs, int signals, int changes_fd) {
	struct pollfd fds[] = { { .fd = signals, .events = POLLIN },
				{ .fd = ESC_CONTROL_FD, .events = POLLIN },
				{ .fd = changes_fd, .events = POLLIN },
				{ .fd = fs->wake, .events = POLLIN } };
	while (!fds[0].revents && (!fds[1].revents || handle_supervisor_message(fs))) {
		esc_fd_drain(changes_fd);
		esc_fd_drain(fs->wake);
		if (esc_requests_ended(fs->requests))
			return;
		int invalidate_ms = esc_invalidate_changes(fs), evict_ms = esc_evict(fs);
		(void)poll(fds, ESC_COUNT(fds),
			   invalidate_ms < 0 || evict_ms < 0 ? ESC_MAX(invalidate_ms, evict_ms)
							     : ESC_MIN(invalidate_ms, evict_ms));
	}
}

static void on_provider_answer(void *context, bool failed) {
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
								.changed = esc_invalidate_on_change,
								.answered = on_provider_answer });
	esc_invalidate_on_change(fs,
				 NULL); /* anything may have changed while no worker was there */
	return esc_requests_start(fs, err);
}

static int serve(struct esc_fs *fs, const struct esc_worker_args *args, int signals, int changes_fd,
		 struct esc_err *err) {
	int rc = esc_audit_queue_start(fs->service, &fs->shared->audit_queue,
				       fs->options->when_audit_is_full, err);
	if (rc == 0)
		rc = start_threads(fs, err);
	if (rc == 0)
		rc = args->serving(args->context, err);
	if (rc == 0 && esc_control_send_text(ESC_CONTROL_FD, ESC_MSG_DONE, "") == 0)
		main_loop(fs, signals, changes_fd);
	esc_requests_stop(fs->requests);
	esc_service_abandon_calls(fs->service);
	esc_service_listen(fs->service, NULL);
	esc_requests_free(fs->requests);
	esc_notify_thread_stop(&fs->notifier);
	esc_notify_thread_stop(&fs->toucher);
	return rc;
}

/* Waits until the last worker has ended, and returns 1. Returns 0 if the supervisor cancels. */
static int take_over(struct esc_fs *fs, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	if (esc_control_send_text(ESC_CONTROL_FD, ESC_MSG_READY, "") < 0 ||
	    esc_control_receive(ESC_CONTROL_FD, -1, &arena, &message) < 0 ||
	    message.type != ESC_MSG_GO)
		return 0;
	char program[] = "escfs", path[32];
	struct fuse_args args = FUSE_ARGS_INIT(1, (char *[]){ program });
	fs->session = fuse_session_new(&args, &esc_fuse_ops, sizeof(esc_fuse_ops), fs);
	fuse_opt_free_args(&args);
	snprintf(path, sizeof(path), "/dev/fd/%d", message.fd);
	if (!fs->session || fuse_session_mount(fs->session, path) < 0)
		return esc_fail(err, -EIO, "cannot start a FUSE session");
	message.fd = -1; /* the session owns it now */
	esc_fuse_prepare(fs->session);
	esc_slots_recover(fs->shared, fuse_session_fd(fs->session));
	esc_table_recover(&fs->table);
	esc_debug("worker %d takes over", getpid());
	return 1;
}

static int find_entry(struct esc_fs *fs, struct esc_entry *parent, struct esc_str name,
		      struct esc_entry **ret, struct esc_err *err) {
	const char *root = fs->options->root;
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = ESC_BLOCKING,
				       .parent = parent,
				       .name = name,
				       .lease_request = { .caller = &fs->mounter,
							  .since = esc_clock_monotonic(),
							  .is_shared = true } };
	int rc;
	while ((rc = esc_fs_resolve(&resolution)) == ESC_PENDING)
		usleep(10 * 1000);
	if (rc < 0 || (resolution.outcome < 0 && !parent))
		return esc_fail(err, -EIO, "cannot read the store");
	if (resolution.outcome < 0)
		return esc_fail(err, -EIO, "cannot mount root=%s: its environment cannot be opened",
				ESC_QUOTE_TEXT(root));
	if (!resolution.entry)
		return esc_fail(err, -ENOENT, "cannot mount root=%s: there is no %s",
				ESC_QUOTE_TEXT(root), ESC_QUOTE(name));
	*ret = resolution.entry;
	return 0;
}

/* Gives the root, which `root=` may put anywhere in the tree, its inode before mounting. */
static int make_root(struct esc_fs *fs, struct esc_err *err) {
	const struct esc_mount_options *options = fs->options;
	struct esc_entry *entry = NULL;
	int rc = find_entry(fs, NULL, ESC_STR(""), &entry, err);
	for (struct esc_str rest = esc_str_of(options->root), name; rc == 0 && rest.len;) {
		esc_str_cut(rest, '/', &name, &rest);
		rc = find_entry(fs, entry, name, &entry, err);
	}
	if (rc != 0)
		return rc;
	struct stat status;
	if (stat(options->directory, &status) == 0 &&
	    (status.st_mode & S_IFMT) != esc_type_bits(entry->state.type))
		return esc_fail(err, -ENOTDIR,
				"cannot mount root=%s: it needs a %s as its mount point",
				ESC_QUOTE_TEXT(options->root),
				entry->state.type == ESC_DIRECTORY ? "directory" : "regular file");
	ESC_LOCKED(&fs->table.mutex);
	struct esc_inode *inode = esc_inode_look_up(&fs->table, entry, &entry->state);
	if (!inode)
		return esc_fail_memory(err);
	inode->id = FUSE_ROOT_ID;
	fs->table.super->root = esc_offset_of(&fs->table, inode);
	return 0;
}

static int run(struct esc_fs *fs, const struct esc_worker_args *args, struct esc_err *err) {
	ESC_FD(signals) = esc_signals_catch_termination();
	ESC_FD(wake) = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (signals < 0 || wake < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	ESC_FD(changes_fd) = esc_service_watch(fs->service, err);
	if (changes_fd < 0)
		return changes_fd;
	fs->wake = wake;
	int rc = fs->shared->super.root ? 0 : make_root(fs, err);
	if (rc == 0)
		rc = take_over(fs, err);
	if (rc > 0)
		rc = serve(fs, args, signals, changes_fd, err);
	if (fs->session)
		fuse_session_destroy(fs->session);
	return rc;
}

int esc_mount_work(const struct esc_worker_args *args, struct esc_err *err) {
	struct esc_fs fs = { .service = args->service,
			     .options = args->options,
			     .mounter = *args->mounter };
	int rc = esc_shared_open(ESC_MEMORY_FD, &fs.shared, err);
	close(ESC_MEMORY_FD);
	if (rc != 0)
		return rc;
	esc_callers_init(&fs.callers);
	fs.table = (struct esc_table){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .released = PTHREAD_COND_INITIALIZER,
				       .shm = esc_shared_heap(fs.shared),
				       .super = &fs.shared->super };
	rc = run(&fs, args, err);
	int flushed = esc_audit_queue_stop(fs.service, rc < 0 ? &(struct esc_err){ 0 } : err);
	esc_callers_done(&fs.callers);
	esc_shared_free(fs.shared);
	rc = rc < 0 ? rc : flushed;
	esc_debug("worker %d ends: %s", getpid(), esc_debug_outcome(rc));
	return rc;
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
	*ret_is_first = !shared->super.root;
	esc_shared_free(shared);
	return 0;
}

bool esc_mount_report_failure(const struct esc_err *err) {
	return esc_control_send_text(ESC_CONTROL_FD, ESC_MSG_FAILED, err->msg) == 0;
}
