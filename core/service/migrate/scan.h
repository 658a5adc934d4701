/* What a migration can tell from the text of a definition. */
#pragma once

#include "core/service/migrate/migration.h"

/* Whether its secrets can be sealed here. Returns 1 if some are still under the other service's
 * key, and -EINVAL if the text is so wrong that one might be left in clear. */
int esc_scan_secrets(const struct esc_name *name, struct esc_str text, struct esc_err *err);
/* What it imports or refers to, as that is spelled. It fails only by exhausting the arena. */
struct esc_names esc_scan_imports(struct esc_str text, struct esc_arena *arena);
/* Adds the concerns of a revision that is in use: providers, trusts, rotators and lost imports.
 * `label` is what they call it. */
void esc_scan_needs(struct esc_migration *migration, const struct esc_name *name, const char *label,
		    struct esc_str text);
