/* Who made a request, from /proc. The kernel says only the user, the group and a thread's id,
 * which is 0 for a caller outside this pid namespace. */
#pragma once

#include <fuse_lowlevel.h>
#include <limits.h>
#include <pthread.h>

#include "core/base/arena.h"
#include "core/model/policy.h"

/* Recent callers. A file that is open in /proc never comes to mean a later thread of the same id.
 */
struct esc_callers {
	struct esc_known_thread {
		pthread_mutex_t mutex;
		pid_t tid, pid;
		int exe; /* its link in /proc, open if tid is not 0 */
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

/* Leaves the groups unknown, and anything else that it cannot learn. Without `callers`, that is all
 * that the request does not say. */
void esc_identify(struct esc_callers *callers, fuse_req_t req, struct esc_identity *ret);
void esc_identity_read_groups(struct esc_identity *identity);
void esc_identity_done(struct esc_identity *identity);
