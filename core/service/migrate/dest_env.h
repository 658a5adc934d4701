/* A migration's copy of one environment. */
#pragma once

#include "core/service/migrate/migration.h"

/* Makes the copy, or brings it up to date, a few revisions in each commit. -EEXIST if the name
 * holds something else, or a copy that has been edited. */
int esc_dest_env_update(struct esc_migration *migration, const struct esc_name *name,
			struct esc_err *err);
