/* The mount's own directory, which `root=` may put anywhere in the tree. */
#pragma once

#include "fs/state.h"

/* Finds it and gives it its inode, before anything is mounted. */
int make_root(struct esc_fs *fs, struct esc_err *err);

static inline struct esc_entry *esc_fs_root(const struct esc_fs *fs) {
	return esc_fs_entry(fs, FUSE_ROOT_ID);
}
