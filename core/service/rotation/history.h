/* An environment's last rotations, which one of its metadata items holds. */
#pragma once

#include "core/service/txn/transaction.h"

enum {
	ESC_ROTATIONS_KEPT = 100
};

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

struct esc_rotation_history {
	struct esc_rotation_record *items; /* newest first */
	size_t count;
};

/* It takes `r`. The reasons for failures are empty for a caller who may not rotate. */
ESC_DECLARE_OP(esc_rotations_op, struct esc_name, struct esc_rotation_history);

/* For rotate.c. New states are saved in the same change, so it forgets what does not fit rather
 * than fail. */
void esc_rotation_history_add(struct esc_transaction *transaction,
			      const struct esc_rotation_record *record);
