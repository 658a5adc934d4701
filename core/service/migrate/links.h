/* The imports between a migration's copies. */
#pragma once

#include "core/service/migrate/migration.h"

/* Makes the grants that any revision of a copy needs on the other copies. */
int esc_links_make(struct esc_migration *migration, const struct esc_name *name,
		   struct esc_err *err);
/* Checks the latest revision of a copy, unless a concern says already why it will not open. */
void esc_links_try(struct esc_migration *migration, const struct esc_name *name);
