/* An environment's last rotations, which are a note of it. */
#pragma once

#include "core/service/rotation/rotate.h"

enum {
	ESC_ROTATIONS_KEPT = 100
};

struct esc_rotation_history {
	struct esc_rotation_record *items; /* newest first */
	size_t count;
};

/* It takes `r`. The reasons for failures are empty for a caller who may not rotate. */
int esc_rotation_history(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_name *name, struct esc_arena *arena,
			 struct esc_rotation_history *ret, struct esc_err *err);

/* For rotate.c. New states are saved in the same change, so it forgets what does not fit rather
 * than fail. */
void esc_rotation_history_add(struct esc_transaction *transaction,
			      const struct esc_rotation_record *record);
