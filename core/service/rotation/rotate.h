/* Rotating an environment's credentials. */
#pragma once

#include <stdatomic.h>

#include "core/service/runtime/service.h"

struct esc_transaction;

struct esc_rotated {
	struct esc_str path; /* as it would be given */
	const char *failure; /* NULL if its new state is saved */
};

/* What a rotation that reached its rotators leaves in the environment's history. */
struct esc_rotation_record {
	struct esc_str id;
	struct esc_id environment;
	struct esc_author_stamp started;
	int64_t ended;
	uint32_t before, after; /* revisions; `after` is 0 if it made none */
	struct esc_rotated *items;
	size_t count;
};

struct esc_rotating {
	struct esc_name name;
	struct esc_names paths; /* none for all */
	bool revokes;           /* rotate twice, so that neither old credential is left */
	struct esc_arena *arena;
	struct esc_buf *diagnostics;

	/* For a schedule; each may be NULL. */
	const atomic_bool *abandoned;
	/* Is asked once no other rotation is running. Anything but 0 ends this one. */
	int (*may_start)(struct esc_rotating *rotating, struct esc_err *err);
	/* Adds to the change that saves the new states. It sees the results. */
	int (*finish)(struct esc_rotating *rotating, struct esc_transaction *transaction,
		      struct esc_err *err);
	void *context;

	/* Results, in the arena. The revision is good after a failure too. */
	struct esc_rotated *items;
	size_t count;
	uint32_t revision;                 /* the last one made, or 0 */
	struct esc_rotation_record record; /* the last one made; zeroed if none was */
};

/* Takes `rwx`, and open on all that the definition imports. A path that fails is among the results,
 * and still returns 0. */
int esc_env_rotate(struct esc_service *service, const struct esc_caller *caller,
		   struct esc_rotating *rotating, struct esc_err *err);
