/* Serves environments as a FUSE file system. A supervisor holds the mount and does nothing else. A
 * worker, which it starts, answers the requests, and can be replaced at any instant. */
#pragma once

#include "fs/options.h"

/* The top of a mount answers with the id of the supervisor. */
#define ESC_PID_XATTR "user.escfs.pid"
/* The top answers, with nothing, once the audit log is written. Unlike fsync() it needs no open,
 * which fails during the very outages that keep records from the log. */
#define ESC_FLUSHED_XATTR "user.escfs.flushed"
/* A dynamic file answers with the milliseconds until it is worth opening again. */
#define ESC_RENEWS_XATTR "user.escfs.renews"

struct esc_supervisor_args {
	const struct esc_mount_options *options;
	/* What has this program call esc_mount_work(), then NULL. A reload may add `-o LIST`. */
	const char *const *worker_arguments;
	/* Called once the mount answers. May be NULL. */
	void (*ready)(void *context);
	void *context;
};

/* Returns when the directory is unmounted, or unmounts it on SIGTERM, SIGINT or SIGHUP. The process
 * must have no other thread. */
int esc_mount_supervise(const struct esc_supervisor_args *args, struct esc_err *err);

struct esc_worker_args {
	const struct esc_mount_options *options;
	struct esc_service *service;
	const struct esc_caller *mounter;
	/* Called once it has taken over the mount. */
	int (*serving)(void *context, struct esc_err *err);
	void *context;
};

/* A worker calls this first, before it has other threads. It refuses a mount whose shared memory is
 * laid out otherwise than it expects. It tells whether this is the mount's first worker. */
int esc_mount_begin_work(bool *ret_is_first, struct esc_err *err);
/* Returns when the directory is unmounted or the supervisor has no more use for it. */
int esc_mount_work(const struct esc_worker_args *args, struct esc_err *err);
/* Leaves it to the supervisor to tell of a failure of either. False if there is none to hear it. */
bool esc_mount_report_failure(const struct esc_err *err);
