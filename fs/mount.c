#include "fs/mount.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/base/file.h"
#include "fs/mountpoint.h"
#include "fs/ops.h"
#include "fs/push.h"

static void discard_input(int fd) {
	char room[4096];
	while (read(fd, room, sizeof(room)) > 0)
		continue;
}

/* The main thread's work, until a signal or the end of the connection. */
static void keep_fresh(struct esc_fs *fs, int signals, int news) {
	struct pollfd fds[] = { { signals, POLLIN }, { news, POLLIN }, { fs->wake, POLLIN } };
	while (!fds[0].revents) {
		discard_input(news);
		discard_input(fs->wake);
		if (esc_requests_ended(fs->requests))
			return;
		(void)poll(fds, ESC_COUNT(fds), esc_push_changes(fs));
	}
}

static int serve(struct esc_fs *fs, int signals, int news, struct esc_err *err) {
	const struct esc_mount_options *options = fs->options;
	if (fuse_session_mount(fs->session, options->directory) < 0)
		return esc_fail(err, -EIO, "cannot mount on %s",
				ESC_QUOTE_TEXT(options->directory));
	fs->device = esc_mountpoint_device(options->directory);
	esc_ops_prepare(fs->session);

	int rc = esc_requests_start(fs, err);
	if (rc == 0 && options->ready)
		options->ready(options->context);
	if (rc == 0)
		keep_fresh(fs, signals, news);
	bool ended = fs->requests && esc_requests_ended(fs->requests);
	esc_requests_stop(fs->requests);
	esc_service_abandon_calls(fs->service);
	/* After a lazy unmount, the directory may have another mount by now. */
	if (ended || esc_mountpoint_device(options->directory) == fs->device)
		fuse_session_unmount(fs->session);
	return rc;
}

static int make_session(struct esc_fs *fs, struct esc_err *err) {
	char program[] = "escfs", other[] = "-oallow_other";
	char always[] = "-ofsname=escfs,subtype=escfs,default_permissions,nosuid,nodev,noexec";
	char *argv[] = { program, always, other };
	struct fuse_args args = FUSE_ARGS_INIT(fs->options->allow_other ? 3 : 2, argv);
	fs->session = fuse_session_new(&args, &esc_ops, sizeof(esc_ops), fs);
	fuse_opt_free_args(&args);
	return fs->session ? 0 : esc_fail(err, -EIO, "cannot start a FUSE session");
}

static int make_top(struct esc_fs *fs, struct esc_err *err) {
	ESC_SIGHTING(sighting) = { fs, ESC_MAY_WAIT, .name = ESC_STR("") };
	if (esc_sight(&sighting) < 0 || !sighting.entry)
		return esc_fail(err, -EIO, "cannot read the store");
	ESC_LOCKED(&fs->table.mutex);
	return esc_inode_look_up(&fs->table, sighting.entry, &sighting.state)
		       ? 0
		       : esc_fail_memory(err);
}

/* Threads inherit the mask, so the signals wait for the main thread. */
static int catch_signals(void) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &set, SFD_CLOEXEC);
}

static void wake_parked(void *context) {
	const struct esc_fs *fs = context;
	if (fs->requests)
		esc_requests_wake(fs->requests);
}

static int run(struct esc_fs *fs, struct esc_err *err) {
	ESC_FD(signals) = catch_signals();
	ESC_FD(wake) = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (signals < 0 || wake < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	ESC_FD(news) = esc_service_watch(fs->service, err);
	if (news < 0)
		return news;
	fs->wake = wake;

	esc_service_listen(fs->service, &(struct esc_listener){ fs, esc_push_listen, wake_parked });
	int rc = make_top(fs, err);
	if (rc == 0)
		rc = make_session(fs, err);
	if (rc == 0)
		rc = esc_backlog_start(fs->service, &fs->shared->backlog,
				       fs->options->when_audit_is_full, err);
	if (rc == 0)
		rc = serve(fs, signals, news, err);
	if (fs->session)
		fuse_session_destroy(fs->session);
	esc_service_listen(fs->service, NULL);
	esc_requests_free(fs->requests);
	int flushed = esc_backlog_stop(fs->service, err);
	return rc < 0 ? rc : flushed;
}

int esc_mount_serve(struct esc_service *service, const struct esc_mount_options *options,
		    struct esc_err *err) {
	struct esc_fs fs = { .service = service, .options = options };
	esc_callers_init(&fs.callers);
	int rc = esc_shared_new(&fs.shared, err);
	if (rc < 0)
		return rc;
	fs.table = (struct esc_table){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				       esc_shared_pool(fs.shared), &fs.shared->roots };
	rc = run(&fs, err);
	esc_callers_done(&fs.callers);
	esc_shared_free(fs.shared);
	return rc;
}
