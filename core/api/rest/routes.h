/* The routes of the ESC REST API. */
#pragma once

#include "core/api/exchange.h"

esc_handler esc_rest_answer;
