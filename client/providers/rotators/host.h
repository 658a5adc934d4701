/* Finding a host for a client library, which is then given only addresses that may be reached. */
#pragma once

#include "core/service/provider/provider.h"

/* The addresses of a host in a call's inputs, as text, less those that the call may not reach. It
 * fails if none is left. */
int esc_host_resolve_input(const struct esc_invocation *call, const char *host,
			   struct esc_names *ret, struct esc_err *err);
