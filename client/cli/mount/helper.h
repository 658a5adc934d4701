/* escfs as mount(8) runs it, under the name mount.escfs or mount.fuse.escfs. */
#pragma once

#include "client/cli/common/cli.h"

bool esc_is_mount_helper(const char *program);
/* Takes the whole command line, and leaves mount(8)'s exit status in `cli`, also on failure. */
int esc_mount_helper_run(int argc, char **argv, struct esc_cli *cli, struct esc_err *err);

extern const struct esc_command esc_mount_commands[];
