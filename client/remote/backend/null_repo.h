/* A repository that is empty and stays so, with a log that discards its events. A command that
 * follows a server's environment uses it, since it serves one user and the server has its own log.
 * It has no state, so threads may share it. */
#pragma once

#include "core/model/repository.h"

struct esc_repository *esc_null_repo(void);
