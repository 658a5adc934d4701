/* How much of the mount's memory each user keeps in use. Hold the table's lock. */
#pragma once

#include "core/base/limits.h"
#include "fs/shm/table.h"

enum esc_use {
	ESC_FOR_WRITE_BUFFERS,
	ESC_FOR_OPEN_FILES
};

enum {
	ESC_WRITE_BUFFERS_QUOTA = 128 * ESC_MIB,
	/* Past it nothing more is opened, so any one file can be. */
	ESC_OPEN_FILES_QUOTA = 256 * ESC_MIB,
};

/* -EDQUOT or -ENOMEM. A negative amount cannot fail. */
int esc_quota_charge(struct esc_table *table, uid_t uid, enum esc_use use, int64_t bytes);
