/* Copying an org out of another service, with its revisions as they are numbered there. A migration
 * can be run again at any time, and then copies what is new. One thread runs it, and its results
 * live in its arena. Only esc_migrate() is for use outside this folder. */
#pragma once

#include "core/service/env/browse.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/env/version.h"
#include "core/service/rotation/schedule.h"
#include "core/service/txn/op.h"

/* What the user must attend to after a migration. Warnings are listed in this order. */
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
	const char *address; /* of `from`; a copy is continued only from the same address */
	struct esc_name org;
	bool is_dry;
	struct esc_arena *arena;
	/* Called for each environment, with the revision that its copy has reached. */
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

/* Adds a warning, unless the list has it already. */
ESC_PRINTF(4, 5)
void esc_migration_warn(struct esc_migration *migration, enum esc_migration_warning_kind kind,
			const struct esc_name *name, const char *format, ...);

/* Whether its secrets can be sealed here. Returns 1 if some are still under the other service's
 * key, and -EINVAL if the text is so wrong that one might be left in clear. */
int esc_scan_secrets(const struct esc_name *name, struct esc_str text, struct esc_err *err);
/* What it imports or refers to, as that is spelled. It fails only by exhausting the arena. */
struct esc_names esc_scan_imports(struct esc_str text, struct esc_arena *arena);
/* Adds the warnings of a revision that is in use: providers, trusts, rotators and lost imports.
 * `label` is what they call it. */
void esc_scan_needs(struct esc_migration *migration, const struct esc_name *name, const char *label,
		    struct esc_str text);

/* An environment as the other service has it. None of it is trusted to be well formed. */
struct esc_source_env {
	struct esc_migration *migration;
	struct esc_arena arena;
	struct esc_record record;   /* with only the tags and retractions that a store can keep */
	struct esc_history history; /* of every revision */
	struct esc_str latest;      /* in clear */
};

static inline void esc_source_env_done(struct esc_source_env *source_env) {
	esc_arena_done(&source_env->arena);
}

/* Reads all but the older revisions, and adds the warnings of the latest, and of each tagged one.
 */
int esc_source_env_read(struct esc_source_env *source_env, const struct esc_name *name,
			struct esc_err *err);
/* Gives a revision in clear. Returns 1, with the reason, if it can never be copied. */
int esc_source_env_text(const struct esc_source_env *source_env, uint32_t revision,
			struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);

/* Makes the copy, or brings it up to date, a few revisions in each commit. -EEXIST if the name
 * holds something else, or a copy that has been edited. */
int esc_dest_env_update(struct esc_migration *migration, const struct esc_name *name,
			struct esc_err *err);

/* Makes the grants that any revision of a copy needs on the other copies. */
int esc_links_make(struct esc_migration *migration, const struct esc_name *name,
		   struct esc_err *err);
/* Checks the latest revision of a copy, unless a warning says already why it will not open. */
void esc_links_try(struct esc_migration *migration, const struct esc_name *name);

/* What goes wrong with one environment is a warning. It fails only if it cannot go on. */
int esc_migrate(struct esc_migration *migration, struct esc_err *err);
