/* Removing the starts of the audit log's chains. What is removed is verified first, so this never
 * hides tampering. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_expire_log(struct esc_source *source, int64_t retention, struct esc_err *err);

/* Removes one page of the oldest entries, whatever their age, and records that as a gap. */
int esc_log_trim(struct esc_repo *repo, struct esc_err *err);
