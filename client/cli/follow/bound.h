/* Finds bind mounts of a directory. */
#pragma once

#include <stdbool.h>

/* Whether the open directory, which has that name in its parent, is bound in the mount namespace of
 * a process that we may look at. */
bool esc_directory_is_bound(int directory, const char *name);
