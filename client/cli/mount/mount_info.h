/* What a live mount was started with. The kernel's table shows none of it, so mount(8) cannot tell
 * that an fstab line is mounted already, or which options a remount changes. */
#pragma once

#include "core/base/arena.h"
#include "fs/options.h"

struct esc_running {
	const char *store;
	const char *config; /* NULL if this user may not see it */
	struct esc_mount_options options;
};

/* Fails if escfs is not mounted there, or has no worker that this process can see. */
int esc_running_find(const char *directory, struct esc_arena *arena, struct esc_running *ret,
		     struct esc_err *err);
/* Whether it agrees in all that a reload cannot change. A NULL agrees with any folder. */
bool esc_running_matches(const struct esc_running *running, const char *store, const char *config,
			 const struct esc_mount_options *options);
