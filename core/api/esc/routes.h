/* Matches a request to a route of the ESC REST API, and runs it. Any thread may call these. */
#pragma once

#include "core/api/server_request.h"

esc_handler esc_api_answer;
/* Whether the route can run for a nonblocking caller. */
bool esc_api_allows_nonblocking(const struct esc_server_request *http);
