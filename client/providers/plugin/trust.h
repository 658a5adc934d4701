/* Whether a program may be handed secrets. */
#pragma once

#include "core/base/err.h"

/* Succeeds if the absolute path leads to an executable file, and nobody but root and this process's
 * user can change that file or where the path leads. A failure names the part that is at fault. */
int esc_trust_check(const char *path, struct esc_err *err);
