/* What escfs adds to `${context}`. */
#pragma once

#include <sys/types.h>

#include "core/base/err.h"
#include "core/lang/value/value.h"

/* A lifetime of 0 is the default. */
int esc_context_make(uid_t user, const char *org, int64_t lifetime, struct esc_arena *arena,
		     const struct esc_value **ret, struct esc_err *err);
