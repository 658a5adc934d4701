/* The supervisor of mount.h. It never opens the store, so that little can go wrong in it. */
#include <fcntl.h>
#include <fuse_lowlevel.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/thread.h"
#include "fs/daemon/control.h"
#include "fs/daemon/worker_procs.h"
#include "fs/mount.h"
#include "fs/request/kernel.h"

/* How long requests wait for a worker to start before they are failed. */
#define OUTAGE_TIMEOUT (10 * ESC_SECOND)
#define PAUSE_MIN (5 * ESC_MILLISECOND)
#define PAUSE_MAX (500 * ESC_MILLISECOND)
/* A worker that served for less than this has crashed at once. */
#define SHORT_LIFE (50 * ESC_MILLISECOND)

enum {
	COMMAND_TIMEOUT_MS = 200
};

struct supervisor {
	const struct esc_mount_options *options;
	struct esc_worker_procs procs;
	struct esc_shared *shared;
	struct fuse_session *session;
	int signals, commands;
	int64_t down_since, next_try, pause; /* while there is no worker */
};

static void supervisor_done(struct supervisor *supervisor) {
	esc_worker_procs_done(&supervisor->procs);
	if (supervisor->session)
		fuse_session_destroy(supervisor->session);
	esc_shared_free(supervisor->shared);
	esc_fd_close(&supervisor->signals);
	esc_fd_close(&supervisor->commands);
}

static int fuse_of(const struct supervisor *supervisor) {
	return fuse_session_fd(supervisor->session);
}

static bool is_unmounted(const struct supervisor *supervisor) {
	struct pollfd connection = { .fd = fuse_of(supervisor), .events = 0 };
	return poll(&connection, 1, 0) > 0;
}

static int mount_directory(struct supervisor *supervisor, struct esc_err *err) {
	const struct esc_mount_options *options = supervisor->options;
	char program[] = "escfs", other[] = "-oallow_other";
	char always[] = "-ofsname=escfs,subtype=escfs,default_permissions,nosuid,nodev,noexec";
	char *argv[] = { program, always, other };
	struct fuse_args args = FUSE_ARGS_INIT(options->allow_other ? 3 : 2, argv);
	static const struct fuse_lowlevel_ops none;
	supervisor->session = fuse_session_new(&args, &none, sizeof(none), NULL);
	fuse_opt_free_args(&args);
	if (!supervisor->session || fuse_session_mount(supervisor->session, options->directory) < 0)
		return esc_fail(err, -EIO, "cannot mount on %s",
				ESC_QUOTE_TEXT(options->directory));
	supervisor->shared->device = esc_device_of(AT_FDCWD, options->directory);
	return 0;
}

/* Backs off exponentially while workers cannot start. Workers that crash at once do answer some
 * requests, so for them the pause stays short. */
static void schedule_restart(struct supervisor *supervisor, bool is_new) {
	int64_t now = esc_clock_monotonic(), longest = PAUSE_MAX;
	if (is_new)
		longest = now - supervisor->next_try < SHORT_LIFE ? SHORT_LIFE : 0;
	supervisor->pause = ESC_MIN(ESC_MAX(2 * supervisor->pause, PAUSE_MIN), longest);
	supervisor->next_try = now + supervisor->pause;
	if (is_new)
		supervisor->down_since = now;
}

static void restart(struct supervisor *supervisor) {
	struct esc_err err = { 0 };
	int rc = esc_worker_procs_prepare(&supervisor->procs, -1, "", &err);
	supervisor->shared->health.counts[ESC_COUNT_RESTARTS] += rc == 0;
	if (rc == 0 &&
	    esc_worker_procs_replace(&supervisor->procs, fuse_of(supervisor), &err) == 0) {
		supervisor->next_try = esc_clock_monotonic();
		return;
	}
	if (supervisor->pause < PAUSE_MAX) {
		esc_err_prefix(&err, "cannot start a new worker");
		supervisor->options->report(err.msg);
	}
	schedule_restart(supervisor, false);
}

static void reload(struct supervisor *supervisor, int command,
		   const struct esc_control_message *message) {
	struct esc_err err = { 0 };
	int rc = esc_worker_procs_prepare(&supervisor->procs, message->fd, message->text.ptr, &err);
	if (rc == 0)
		rc = esc_worker_procs_replace(&supervisor->procs, fuse_of(supervisor), &err);
	supervisor->shared->health.counts[ESC_COUNT_RELOADS] += rc == 0;
	if (supervisor->procs.serving.control < 0)
		schedule_restart(supervisor, true);
	(void)esc_control_send_text(command, rc == 0 ? ESC_MSG_DONE : ESC_MSG_FAILED, err.msg);
}

static void handle_command(struct supervisor *supervisor) {
	ESC_FD(command) = esc_control_accept(supervisor->commands);
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	/* Once it is unmounted, a command that finds this socket is meant for a later mount. */
	if (command < 0 || is_unmounted(supervisor) ||
	    esc_control_receive(command, COMMAND_TIMEOUT_MS, &arena, &message) < 0)
		return;
	if (message.type == ESC_MSG_RELOAD)
		reload(supervisor, command, &message);
	if (message.type != ESC_MSG_STATUS)
		return;
	esc_status_send(command, supervisor->shared, NULL);
	(void)esc_control_send(
		supervisor->procs.serving.control,
		(struct esc_control_message){ .type = ESC_MSG_STATUS, .fd = command });
}

/* If the worker has crashed, start one more, to write the audit records that it left. */
static int stop(struct supervisor *supervisor, struct esc_err *err) {
	struct esc_worker_procs *procs = &supervisor->procs;
	int rc = procs->serving.control < 0 ? -ECHILD : esc_worker_procs_stop(procs, err);
	if (rc != -ECHILD)
		return rc;
	esc_err_clear(err);
	rc = esc_worker_procs_prepare(procs, -1, "", err);
	if (rc == 0)
		rc = esc_worker_procs_replace(procs, fuse_of(supervisor), err);
	return rc < 0 ? rc : esc_worker_procs_stop(procs, err);
}

/* Handles one round of events. Returns 1 to go on, or the result of the last worker. */
static int poll_once(struct supervisor *supervisor, struct esc_err *err) {
	struct esc_worker_procs *procs = &supervisor->procs;
	int64_t now = esc_clock_monotonic();
	bool is_down = procs->serving.control < 0;
	bool gives_up = is_down && now - supervisor->down_since > OUTAGE_TIMEOUT;
	if (gives_up && is_unmounted(supervisor))
		return esc_fail(err, -EIO, "no worker was there to write the last audit records");
	if (gives_up)
		esc_slots_fail_all(supervisor->shared, fuse_of(supervisor));

	/* /dev/fuse is polled only during an outage, or every request would wake this process. */
	struct pollfd fds[] = { { .fd = supervisor->signals, .events = POLLIN },
				{ .fd = procs->serving.control, .events = POLLIN },
				{ .fd = supervisor->commands, .events = POLLIN },
				{ .fd = gives_up ? fuse_of(supervisor) : -1, .events = POLLIN } };
	int64_t pause = ESC_MAX(supervisor->next_try - now, 0);
	(void)poll(fds, ESC_COUNT(fds), is_down ? (int)(pause / ESC_MILLISECOND) : -1);
	if (fds[0].revents)
		return stop(supervisor, err);
	if (fds[1].revents) {
		int rc = esc_worker_procs_stop(procs, err);
		if (rc != -ECHILD && is_unmounted(supervisor))
			return rc;
		if (rc < 0)
			supervisor->options->report(err->msg);
		esc_err_clear(err);
		schedule_restart(supervisor, true);
	}
	if (procs->serving.control < 0 &&
	    esc_clock_monotonic() + ESC_MILLISECOND >= supervisor->next_try)
		restart(supervisor);
	if (fds[2].revents)
		handle_command(supervisor);
	return 1;
}

static int serve(struct supervisor *supervisor, const struct esc_supervisor_args *args,
		 struct esc_err *err) {
	supervisor->commands = esc_control_listen(supervisor->shared->device, err);
	int rc = supervisor->commands < 0
			 ? supervisor->commands
			 : esc_worker_procs_replace(&supervisor->procs, fuse_of(supervisor), err);
	if (rc < 0)
		return rc;
	if (args->ready)
		args->ready(args->context);
	while ((rc = poll_once(supervisor, err)) > 0)
		continue;
	return rc;
}

int esc_mount_supervise(const struct esc_supervisor_args *args, struct esc_err *err) {
	const char *directory = args->options->directory;
	ESC_AUTO(supervisor_done)
	struct supervisor supervisor = { .options = args->options,
					 .procs = ESC_WORKER_PROCS_INIT,
					 .signals = esc_signals_catch_termination(),
					 .commands = -1 };
	struct esc_worker_procs *procs = &supervisor.procs;
	procs->arguments = args->worker_arguments;
	procs->binary = open("/proc/self/exe", O_PATH | O_CLOEXEC);
	if (supervisor.signals < 0 || procs->binary < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	int rc = esc_shared_new(&supervisor.shared, &procs->memory, err);
	if (rc != 0)
		return rc;
	supervisor.shared->audit_queue.keeper = getpid();
	procs->health = &supervisor.shared->health;
	*procs->health =
		(struct esc_health){ .supervisor = getpid(), .started = esc_clock_monotonic() };
	rc = esc_worker_procs_prepare(procs, -1, "", err);
	if (rc == 0)
		rc = mount_directory(&supervisor, err);
	if (rc < 0)
		return rc;
	rc = serve(&supervisor, args, err);
	/* After a lazy unmount, the directory may have another mount by now. */
	if (is_unmounted(&supervisor) ||
	    esc_device_of(AT_FDCWD, directory) == supervisor.shared->device)
		fuse_session_unmount(supervisor.session);
	return rc;
}
