/* An environment as the other service has it. Nothing that it says is trusted to be well formed. */
#pragma once

#include "core/service/migrate/migration.h"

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

/* Reads all but the older revisions, and adds the concerns of the latest, and of each tagged one.
 */
int esc_source_env_read(struct esc_source_env *source_env, const struct esc_name *name,
			struct esc_err *err);
/* Gives a revision in clear. Returns 1, with the reason, if it can never be copied. */
int esc_source_env_text(const struct esc_source_env *source_env, uint32_t revision,
			struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
