/* Serves environments as a FUSE file system, in two processes. The supervisor only keeps /dev/fuse
 * and the shared memory open. The worker answers the kernel's requests, and can be killed or
 * replaced at any instant. Arguments are borrowed for the call. Use the main thread. */
#pragma once

#include "fs/options.h"

/* Of the mount's root: the supervisor's pid. */
#define ESC_PID_XATTR "user.escfs.pid"
/* Of the root: empty, and answered once the audit log is written. Unlike fsync() it needs no
 * open(), which fails during the very outages that keep records from the log. */
#define ESC_FLUSHED_XATTR "user.escfs.flushed"
/* Of a dynamic file: the milliseconds until an open would renew its lease. */
#define ESC_RENEWS_XATTR "user.escfs.renews"

struct esc_supervisor_args {
	const struct esc_mount_options *options;
	/* The argv, ending in NULL, that runs esc_mount_work(). A reload may add `-o LIST`. */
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
	/* Called once this worker has taken over the mount. */
	int (*serving)(void *context, struct esc_err *err);
	void *context;
};

/* A worker calls this before it starts threads. It fails if the mount's shared memory has another
 * layout than this build's. */
int esc_mount_begin_work(bool *ret_is_first, struct esc_err *err);
/* Returns when the directory is unmounted or the supervisor stops this worker. */
int esc_mount_work(const struct esc_worker_args *args, struct esc_err *err);
/* Sends a failure of those two to the supervisor, which reports it. False if it is gone. */
bool esc_mount_report_failure(const struct esc_err *err);
