/* Writes values as real files, with the names and bytes that a mount gives them. An unknown
 * value has no file. Errors are -errno, and any thread may call. */
#pragma once

#include <sys/stat.h>

#include "core/lang/value/value.h"

struct esc_owner {
	uid_t uid;
	gid_t gid;
};

/* Whether the directory, which may be -1, holds exactly these values. */
bool esc_copy_matches(int directory, const struct esc_value *root, struct esc_owner owner);
/* Fills an empty directory, and then gives it to the owner. What is unchanged from `previous`,
 * which may be -1, keeps its mtime, and a file its inode too. The rest gets an mtime at least a
 * second later than anything in `previous`. */
int esc_copy_write(int directory, const struct esc_value *root, struct esc_owner owner,
		   int previous);
/* Whether esc_copy_write() filled that directory, and no name in it has changed since. */
bool esc_copy_is_unmodified(const struct stat *directory);
