/* Why the last write to an environment's files was refused. A writer gets only an errno, so a
 * copy of the reason is kept in memory for .esc/errors. Threads may share the table. */
#pragma once

#include <pthread.h>

#include "core/base/map.h"
#include "core/model/record.h"

struct esc_write_errors {
	pthread_mutex_t mutex;
	struct esc_map by_name;
};

/* Replaces the environment's reason, which every reader may see; an empty one clears it. Returns
 * whether anything changed. */
bool esc_write_errors_set(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_str reason);
/* Adds the reason, if no revision has been saved since. */
void esc_write_errors_get(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_buf *buf);
void esc_write_errors_done(struct esc_write_errors *write_errors);
