/* escfs's own protocol: the routes under ESC_NATIVE_PREFIX. */
#pragma once

#include "core/api/exchange.h"

esc_handler esc_native_answer;
