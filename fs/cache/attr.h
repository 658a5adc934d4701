/* What stat and getfacl show of an inode. Hold the table's lock. */
#pragma once

#include "fs/state.h"

/* Changes are pushed, so this only bounds the harm of one that could not be. */
#define ESC_LONG_TIMEOUT 3600.0

void esc_inode_policy(const struct esc_fs *fs, const struct esc_inode *inode,
		      struct esc_policy *ret);
/* Returns the number of seconds for which the kernel may keep the attributes. */
double esc_inode_stat(const struct esc_fs *fs, const struct esc_inode *inode, struct stat *ret);
mode_t esc_type_bits(enum esc_file_type type);
