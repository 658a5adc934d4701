/* Finds bind mounts of a directory. */
#pragma once

#include <stdbool.h>

/* Whether the open directory is bound in the mount namespace of a process that /proc lists. */
bool esc_directory_is_bound(int directory);
