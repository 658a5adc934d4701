/* Requests in their slots, as the kernel and a later worker see them. */
#pragma once

#include <linux/fuse.h>

#include "fs/shm/shared.h"

static inline struct fuse_in_header *esc_slot_header(struct esc_slot *slot) {
	return (struct fuse_in_header *)slot->request;
}

/* For one that has been answered. */
void esc_slot_clear(struct esc_slot *slot);
/* Answers with -errno, and clears it. */
void esc_slot_fail(struct esc_slot *slot, int fuse, int rc);

/* Leaves in the slots only the requests that the last worker left unanswered, and that are worth
 * another try. */
void esc_slots_recover(struct esc_shared *shared, int fuse);
/* Fails those and all that wait to be read. For when there is no worker. */
void esc_slots_fail_all(struct esc_shared *shared, int fuse);
