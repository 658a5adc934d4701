/* Grants, as they are stored. */
#pragma once

#include "core/repo/items/layout.h"

struct esc_str esc_grant_encode(struct esc_arena *arena, const struct esc_grant *grant);
bool esc_grant_is_malformed(struct esc_str value);
int esc_repo_grants(struct esc_source *source, const struct esc_id *imported,
		    const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		    struct esc_err *err);
