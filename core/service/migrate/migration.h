/* The state of a migration, and its list of concerns. One thread runs a migration. */
#pragma once

#include "core/service/env/browse.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/env/version.h"
#include "core/service/rotation/schedule.h"
#include "core/service/txn/op.h"

/* What a person must see to. They are listed in this order. */
enum esc_migration_warning_kind {
	ESC_MIGRATION_WARNING_UNCOPIED,
	ESC_MIGRATION_WARNING_LEFT_ALONE,
	ESC_MIGRATION_WARNING_LOSS,
	ESC_MIGRATION_WARNING_PROVIDER,
	ESC_MIGRATION_WARNING_BROKEN,
	ESC_MIGRATION_WARNING_OIDC,
	ESC_MIGRATION_WARNING_ROTATION,
	ESC_MIGRATION_WARNING_ACCESS,
	ESC_MIGRATION_WARNING_KINDS
};

struct esc_migration_warning {
	enum esc_migration_warning_kind kind;
	const char *name, *text; /* one line, which holds no value */
};

struct esc_migration {
	struct esc_service *service; /* NULL in a dry run for a store that is not there yet */
	const struct esc_caller *caller;
	struct esc_providers providers;
	struct esc_conn *from;
	const char *address; /* of that desk: a copy is continued only from the same */
	struct esc_name org;
	bool is_dry;
	struct esc_arena *arena;
	/* Is told of each environment, with the revision that its copy has reached. */
	void (*progress)(const struct esc_migration *migration, const struct esc_name *name,
			 uint32_t revision, uint32_t latest);

	/* The results, which are good after a failure too. */
	struct esc_name *names;
	size_t count, position;
	size_t current;     /* environments whose copies are up to date */
	uint64_t revisions; /* copied by this run */
	struct esc_migration_warning *warnings;
	size_t warning_count;
};

#define ESC_MIGRATE_EVENT "migrate"

/* One that is on the list already is not added again. */
ESC_PRINTF(4, 5)
void esc_migration_warning_add(struct esc_migration *migration,
			       enum esc_migration_warning_kind kind, const struct esc_name *name,
			       const char *format, ...);
