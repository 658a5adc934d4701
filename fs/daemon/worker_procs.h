/* A supervisor's worker processes: the one that serves, and the one that is about to. The structure
 * owns its descriptors and buffers. The supervisor has one thread. */
#pragma once

#include "core/base/buf.h"
#include "fs/shm/shared.h"

struct esc_worker {
	pid_t pid;
	int control; /* -1 if there is no such worker */
};

struct esc_worker_procs {
	struct esc_worker serving, next;
	int binary, next_binary; /* kept open, so that an upgrade waits for a reload */
	int memory;
	struct esc_buf options, next_options; /* what reloads have added */
	const char *const *arguments;
	struct esc_health *health;
};

#define ESC_WORKER_PROCS_INIT                                                                      \
	{ .serving.control = -1, .next.control = -1, .binary = -1, .next_binary = -1, .memory = -1 }

/* Starts the next worker, and waits until it could take over. It runs `binary`, or the present one
 * for -1, with `options` added. It gives up if the serving worker ends meanwhile. A failure changes
 * nothing. */
int esc_worker_procs_prepare(struct esc_worker_procs *procs, int binary, const char *options,
			     struct esc_err *err);
/* Ends any worker that serves, and has the next take its place. */
int esc_worker_procs_replace(struct esc_worker_procs *procs, int fuse, struct esc_err *err);
/* Ends any worker that serves, and returns its result: -ECHILD if it died without reporting one. */
int esc_worker_procs_stop(struct esc_worker_procs *procs, struct esc_err *err);
void esc_worker_procs_done(struct esc_worker_procs *procs);
