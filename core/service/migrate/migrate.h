/* Copying an org out of another service, with its revisions as they are numbered there. It can be
 * run again at any time, and then copies what is new. */
#pragma once

#include "core/service/migrate/migration.h"

/* What goes wrong with one environment is a concern. It fails only if it cannot go on. */
int esc_migrate(struct esc_migration *migration, struct esc_err *err);
