/* escfs's own protocol: the routes under ESC_RPC_PREFIX. */
#pragma once

#include "core/api/server_request.h"

esc_handler esc_rpc_answer;
