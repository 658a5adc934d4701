/* Rotating an environment's credentials. */
#pragma once

#include "core/service/rotation/history.h"

struct esc_rotate_args {
	struct esc_name name;
	struct esc_names paths; /* none for all */
	bool revokes;           /* rotate twice, so that neither old credential is left */
};

struct esc_rotate_result {
	struct esc_rotated *items;
	size_t count;
	uint32_t revision; /* the last one made, or 0. It is valid after a failure too */
	struct esc_rotation_record record; /* the last one made, or zeroed. The RPC leaves it out */
};

/* Takes `rwx`, and open on all that the definition imports. A path that fails is among the results,
 * and still returns 0. */
ESC_DECLARE_OP(esc_rotate_op, struct esc_rotate_args, struct esc_rotate_result);

/* A rotation in progress. The scheduler makes one itself, to add its hooks. */
struct esc_rotation_job {
	const struct esc_request *request; /* its deadline's `abandoned` ends the rotation */
	const struct esc_rotate_args *args;
	struct esc_rotate_result *result;

	/* Each hook may be NULL. This one is asked once no other rotation is running, and anything
	 * but 0 ends the rotation. */
	int (*may_start)(struct esc_rotation_job *job, struct esc_err *err);
	/* Adds to the change that saves the new states. It sees the results. */
	int (*finish)(struct esc_rotation_job *job, struct esc_transaction *transaction,
		      struct esc_err *err);
	void *context;
};

int esc_rotation_job_run(struct esc_rotation_job *job);
