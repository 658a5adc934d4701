/* Following the audit log's chains from their anchors: to verify them, and to expire their starts.
 * Expiry verifies what it removes, so it never hides tampering. */
#pragma once

#include "core/local/layout.h"

int esc_local_verify_log(struct esc_source *source, uint64_t *ret_count, struct esc_err *err);
int esc_local_expire_log(struct esc_source *source, int64_t before, struct esc_err *err);
