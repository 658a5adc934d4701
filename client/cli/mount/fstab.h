/* The options that mount(8) passes on: escfs's own, among those that any file system may get. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_fstab_options {
	const char *own;    /* a list for `escfs mount -o`, not yet checked */
	const char *config; /* the folder, or NULL */
	bool is_remount;
};

int esc_fstab_options_read(struct esc_str list, struct esc_arena *arena,
			   struct esc_fstab_options *ret, struct esc_err *err);
