/* Values as real files, with the names and the bytes that a mount gives them. An unknown has none.
 * Errors are -errno. */
#pragma once

#include <sys/stat.h>

#include "core/lang/value/value.h"

struct esc_owner {
	uid_t uid;
	gid_t gid;
};

/* Whether the directory holds just that. It may be -1. */
bool esc_copy_matches(int directory, const struct esc_value *root, struct esc_owner owner);
/* Fills an empty directory, and then gives it away. What is the same in `previous`, which may be
 * -1, keeps its mtime, and a file its inode too. The rest gets a later second than anything there.
 */
int esc_copy_write(int directory, const struct esc_value *root, struct esc_owner owner,
		   int previous);
/* Whether esc_copy_write() filled that directory, and no name in it has changed since. */
bool esc_copy_is_signed(const struct stat *directory);
