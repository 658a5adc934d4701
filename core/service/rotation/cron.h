/* The five fields of a crontab line, in UTC. */
#pragma once

#include "core/base/err.h"

/* The first minute after a time, both since 1970. -EINVAL for bad text, or a day that never comes.
 */
int esc_cron_next(struct esc_str text, int64_t after, int64_t *ret, struct esc_err *err);
