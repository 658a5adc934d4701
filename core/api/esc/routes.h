/* The routes of the ESC REST API. */
#pragma once

#include "core/api/exchange.h"

esc_handler esc_api_answer;
/* Whether its caller may be in a hurry. */
bool esc_api_allows_nonblocking(const struct esc_exchange *exchange);
