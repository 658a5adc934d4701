/* Verifying the whole audit log. */
#pragma once

#include "core/repo/log/expire.h"

int esc_repo_verify_log(struct esc_source *source, uint64_t *ret_count, struct esc_err *err);
