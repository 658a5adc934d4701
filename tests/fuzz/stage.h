/* A real store in a new directory under $TMPDIR, for the targets that need one. */
#pragma once

#include "core/keys/master.h"
#include "core/store/store.h"

struct stage {
	struct esc_store *store;
	struct esc_master *master;
};

/* The one of this process, which is empty at first. */
const struct stage *stage_open(void);
/* All that it holds. */
struct esc_items stage_contents(struct esc_arena *arena);
/* Makes it hold just these, so that no input depends on those before. */
void stage_reset(struct esc_items contents);
