/* The state of a remote backend, for the files of this folder. Threads may share it. */
#pragma once

#include "client/remote/backend/watch_threads.h"

struct esc_remote {
	struct esc_backend backend;
	struct esc_conn *conn;
	struct esc_catalog_cache catalog;
	struct esc_change_queue queue;
	struct esc_watch_threads watch;
	_Atomic uint64_t repo_position; /* in the changes of this host's repository */
	int64_t started;
};

static inline struct esc_remote *esc_remote_of(const struct esc_service *service) {
	return (struct esc_remote *)service->backend;
}

/* Drops what is cached of a name that has changed at the server, and of its project and org. */
void esc_remote_invalidate(struct esc_service *service, const struct esc_name *name);
/* The backend's `definition`, but a refusal is never turned into -ESTALE. */
int esc_remote_definition(const struct esc_revision *revision, bool decrypt,
			  struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
