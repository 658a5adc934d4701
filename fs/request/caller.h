/* Who made a request, read from /proc. The kernel gives only a uid, a gid and a thread id, which is
 * 0 for a caller outside this pid namespace. An identity belongs to one thread; the cache locks
 * itself. */
#pragma once

#include <fuse_lowlevel.h>
#include <limits.h>
#include <pthread.h>

#include "core/base/arena.h"
#include "core/model/policy.h"

/* A cache by thread id. A descriptor in /proc stays with its thread, even if the id is reused. */
struct esc_callers {
	struct esc_known_thread {
		pthread_mutex_t mutex;
		pid_t tid, pid;
		int exe; /* /proc/TID/exe, open if tid is not 0 */
	} threads[64];
};

struct esc_identity {
	struct esc_caller caller;
	pid_t tid;
	struct esc_arena arena;
	char exe[PATH_MAX];
};

#define ESC_IDENTITY(name, callers, req)                                                           \
	ESC_AUTO(esc_identity_done) struct esc_identity name;                                      \
	esc_identify((callers), (req), &(name))

void esc_callers_init(struct esc_callers *callers);
void esc_callers_done(struct esc_callers *callers);

/* Leaves out the groups, and whatever /proc does not show. With NULL for `callers`, it skips
 * /proc. */
void esc_identify(struct esc_callers *callers, fuse_req_t req, struct esc_identity *ret);
void esc_identity_read_groups(struct esc_identity *identity);
void esc_identity_done(struct esc_identity *identity);
