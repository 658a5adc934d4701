#pragma once

#include "core/base/err.h"

/* Makes or replaces a file in one step, and durably. It follows a symlink, and keeps the owner.
 * A new or a private file is 0600, and any other keeps its mode. */
int esc_replace_file(const char *path, struct esc_str text, bool is_private, struct esc_err *err);
