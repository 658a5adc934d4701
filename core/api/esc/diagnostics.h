/* The service's diagnostics, which are text, as the API's. */
#pragma once

#include "core/api/esc/call.h"

/* Adds the member `diagnostics` to the reply, unless the call has none. */
void esc_api_diagnostics(struct esc_api_call *call);
