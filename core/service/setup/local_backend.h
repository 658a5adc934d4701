/* The backend that reads from the service's own repository, and evaluates in this process. It has
 * no state, so all services share it. */
#pragma once

#include "core/service/runtime/backend.h"

extern const struct esc_backend esc_local_backend;
