#include "fs/request/caller.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/thread.h"
#include "fs/request/process.h"

static void uncache_thread(struct esc_known_thread *known) {
	if (known->tid)
		close(known->exe);
	known->tid = 0;
}

static bool cache_thread(struct esc_known_thread *known, pid_t tid) {
	uncache_thread(known);
	ESC_FD(directory) = esc_thread_open(tid);
	int exe = openat(directory, "exe", O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (exe < 0)
		return false;
	ESC_ARENA(arena);
	const char *pid = esc_status_field(directory, "\nTgid:", &arena);
	known->tid = tid;
	known->pid = pid ? (pid_t)strtol(pid, NULL, 10) : tid;
	known->exe = exe;
	return true;
}

/* Read for every request, because a thread may exec. False if the thread is gone or hidden from
 * us. */
static bool read_exe(const struct esc_known_thread *known, struct esc_identity *identity) {
	ssize_t len = readlinkat(known->exe, "", identity->exe, sizeof(identity->exe) - 1);
	identity->caller.pid = known->pid;
	if (len < 0)
		return false;
	identity->exe[len] = '\0';
	identity->caller.exe = identity->exe;
	return true;
}

void esc_identify(struct esc_callers *callers, fuse_req_t req, struct esc_identity *ret) {
	const struct fuse_ctx *context = fuse_req_ctx(req);
	ret->caller = (struct esc_caller){ .uid = context->uid,
					   .gid = context->gid,
					   .pid = context->pid };
	ret->tid = context->pid;
	ret->arena = (struct esc_arena){ 0 };
	if (!ret->tid || !callers)
		return;
	struct esc_known_thread *known =
		&callers->threads[(size_t)ret->tid % ESC_COUNT(callers->threads)];
	ESC_LOCKED(&known->mutex);
	if (known->tid == ret->tid && read_exe(known, ret))
		return;
	ret->caller.pid = ret->tid;
	if (cache_thread(known, ret->tid))
		read_exe(known, ret);
}

void esc_identity_read_groups(struct esc_identity *identity) {
	ESC_FD(directory) = esc_thread_open(identity->tid);
	const char *text = esc_status_field(directory, "\nGroups:", &identity->arena);
	gid_t *groups = text ? ESC_NEW(&identity->arena, gid_t, strlen(text) / 2 + 1) : NULL;
	if (!groups)
		return;
	size_t count = 0;
	for (char *end;; text = end) {
		gid_t gid = (gid_t)strtoul(text, &end, 10);
		if (end == text)
			break;
		groups[count++] = gid;
	}
	identity->caller.groups = groups;
	identity->caller.group_count = count;
}

void esc_identity_done(struct esc_identity *identity) {
	esc_arena_done(&identity->arena);
}

void esc_callers_init(struct esc_callers *callers) {
	for (size_t i = 0; i < ESC_COUNT(callers->threads); i++)
		callers->threads[i] =
			(struct esc_known_thread){ .mutex = PTHREAD_MUTEX_INITIALIZER };
}

void esc_callers_done(struct esc_callers *callers) {
	for (size_t i = 0; i < ESC_COUNT(callers->threads); i++)
		uncache_thread(&callers->threads[i]);
}
