/* A backend: where a service reads environments from, and sends the tree's changes to. The local
 * one (setup/local_backend.c) is the service's own repository. The remote one
 * (client/remote/backend) is a server, overlaid with the policies in that repository.
 * Ownership: arguments are borrowed for the call; results live in the arena.
 * Threads: a backend may be shared. Every entry of its table is set. */
#pragma once

#include "core/service/runtime/cache.h"

struct esc_op;
struct esc_request;
struct esc_referrers;
struct esc_service;

struct esc_revision {
	struct esc_service *service;
	const struct esc_record *record;
	uint32_t number;
};

static inline struct esc_revision
esc_revision_of(struct esc_service *service, const struct esc_record *record, uint32_t number) {
	return (struct esc_revision){ .service = service, .record = record, .number = number };
}

/* A backend fails with -ESTALE when a save overtook a read, which then starts again from the
 * record, up to this many times. */
enum {
	ESC_STALE_TRIES_MAX = 16
};

struct esc_backend_health {
	int failure; /* how the last request for a record failed, if `changes` would not tell */
	bool needs_upgrade;
};

struct esc_backend {
	const struct esc_backend_ops *ops;
	/* How long records and lists hold while there is no change feed; 0 while there is one. */
	_Atomic int64_t poll_ttl;
	/* It reads with the rights of a token, so it may be refused a past revision (-EACCES) or
	 * everything (-EKEYREJECTED), whoever the caller is. */
	bool uses_token;
	/* Every import has its grant in the repository, where `env access regrant` can renew it. */
	bool has_all_grants;
	bool has_local_authors; /* a history names users of this host */
	bool marks_secret_keys; /* values say which of their keys come from a secret */
};

struct esc_backend_ops {
	/* These four are as in struct esc_repository_ops. A history starts at the first revision.
	 */
	int (*record)(struct esc_service *service, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
	int (*children)(struct esc_service *service, const struct esc_name *name,
			struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
	int (*history)(struct esc_service *service, const struct esc_record *record,
		       struct esc_arena *arena, struct esc_history *ret, struct esc_err *err);
	int (*init_record)(struct esc_service *service, struct esc_record *record,
			   struct esc_arena *arena, struct esc_err *err);
	/* A revision's text as it is stored, or with its secrets in clear. */
	int (*definition)(const struct esc_revision *revision, bool decrypt,
			  struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
	/* Evaluates a revision with no provider, and fills the item with a struct esc_snapshot. */
	int (*snapshot)(const struct esc_revision *revision, struct esc_cached *item,
			struct esc_err *err);
	/* The environments whose latest revision imports this one. */
	int (*referrers)(struct esc_service *service, const struct esc_record *record,
			 struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err);

	/* Runs one of the tree's changes, as esc_dispatch() does: save, create, tag, untag or
	 * remove-empty. */
	int (*change)(const struct esc_op *op, const void *args, void *result,
		      struct esc_request request);
	/* Completes the creation of an environment that exists, for a worker that died during it.
	 */
	int (*finish_create)(struct esc_service *service, const struct esc_caller *caller,
			     const struct esc_name *name, struct esc_err *err);

	/* These three are as in struct esc_repository_ops, and only esc_service_sync() takes
	 * changes.
	 */
	bool (*has_changed)(struct esc_service *service, uint64_t position);
	int (*changes)(struct esc_service *service, uint64_t since, struct esc_arena *arena,
		       struct esc_changes *ret, struct esc_err *err);
	int (*watch)(struct esc_service *service, struct esc_err *err);
	struct esc_backend_health (*health)(struct esc_service *service);
};
