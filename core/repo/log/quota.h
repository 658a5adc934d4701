/* Keeping the audit log from filling a store that has a quota. */
#pragma once

#include "core/repo/items/layout.h"

/* Call it after entries have been written. A failure only leaves the work to a later call. */
void esc_log_keep_room(struct esc_repo *repo, const struct esc_event *events, size_t count);
