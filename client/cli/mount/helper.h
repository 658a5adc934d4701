/* escfs as mount(8) runs it, under the name mount.escfs or mount.fuse.escfs. Results live in the
 * arena, and only the main thread may call. */
#pragma once

#include "client/cli/common/cli.h"
#include "fs/options.h"

bool esc_is_mount_helper(const char *program);
/* Takes the whole command line, and leaves mount(8)'s exit status in `cli`, also on failure. */
int esc_mount_helper_run(int argc, char **argv, struct esc_cli *cli, struct esc_err *err);

extern const struct esc_command esc_mount_commands[];

/* The options that mount(8) passes on: escfs's own, among those that any file system may get. */

struct esc_fstab_options {
	const char *own;    /* a list for `escfs mount -o`, not yet checked */
	const char *config; /* the folder, or NULL */
	bool is_remount;
};

int esc_fstab_options_read(struct esc_str list, struct esc_arena *arena,
			   struct esc_fstab_options *ret, struct esc_err *err);

/* What a live mount was started with. The kernel's table shows none of it, so mount(8) cannot tell
 * that an fstab line is mounted already, or which options a remount changes. */

struct esc_mount_info {
	const char *store;
	const char *config; /* NULL if this user may not see it */
	struct esc_mount_options options;
};

/* Fails if escfs is not mounted there, or has no worker that this process can see. */
int esc_mount_info_find(const char *directory, struct esc_arena *arena, struct esc_mount_info *ret,
			struct esc_err *err);
/* Whether the mount agrees in all that a reload cannot change. A NULL store or config matches any.
 */
bool esc_mount_info_matches(const struct esc_mount_info *info, const char *store,
			    const char *config, const struct esc_mount_options *options);
